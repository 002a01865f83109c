// Pages that are cited beside a page: in the same list, under the same heading.
//
//     squeal run examples/cited_beside.sql - <<< "CitedBeside('example.org', 2);"

DEFPROC CitedBeside(seed, at_least)
  // Asking for links by destination asks the helpers, then fetches their answers to check them.
  CREATE TABLE #citation AS
  SELECT DISTINCT source_url, hstruct, lstruct FROM link WHERE dest_url = seed;

  SELECT l.dest_url AS url, count(DISTINCT l.source_url) AS citing_pages, min(l.anchor) AS anchor
  FROM #citation JOIN link l USING (source_url, hstruct, lstruct)
  WHERE l.dest_url <> seed AND l.region = 'main'
  GROUP BY l.dest_url
  HAVING citing_pages >= at_least
  ORDER BY citing_pages DESC, url;
ENDPROC;
