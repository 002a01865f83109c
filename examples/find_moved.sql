// Look for a page that has moved: climb to the nearest folder that still answers, then search down for its title.
//
//     squeal run examples/find_moved.sql - <<< "FindMoved('example.org/old/notes.html', 'Field notes');"

DEFFUNC answers(address) EXISTS (SELECT 1 FROM page WHERE url = address AND verdict = 'ok');

DEFPROC FindMoved(old, wanted)
  CREATE TABLE #seen (url TEXT PRIMARY KEY, depth INT);
  Climb(directory(old));
  Descend(0, wanted);
ENDPROC;

DEFPROC Climb(folder)
  IF answers(folder) OR dirparent(folder) IS NULL THEN
    INSERT INTO #seen VALUES (folder, 0);
  ELSE
    Climb(dirparent(folder));
  ENDIF;
ENDPROC;

DEFPROC Descend(level, wanted)
  LET found = (SELECT url FROM #seen JOIN page USING (url) WHERE depth = level AND title = wanted);
  IF found IS NOT NULL THEN
    PRINT 'Found at ' + found;
    RETURN;
  ENDIF;
  IF level = 3 THEN
    PRINT 'Not found within ' + level + ' links';
    RETURN;
  ENDIF;
  INSERT OR IGNORE INTO #seen
  SELECT dest_url, level + 1 FROM #seen JOIN link ON source_url = url
  WHERE depth = level AND host(dest_url) = host(url);
  Descend(level + 1, wanted);
ENDPROC;
