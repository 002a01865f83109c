// From each of several sites, follow the links with some word in them and show the tables on those pages.
//
//     squeal import sites.txt
//     squeal run examples/tables_behind.sql - <<< "FETCH TablesBehind(start = url, word = 'prices') FROM sites;"

DEFPROC TablesBehind(start, word)
  SELECT DISTINCT c.url, c.row_no, c.heading, c.text
  FROM link l JOIN cell c ON c.url = l.dest_url
  WHERE l.source_url = start AND l.anchor LIKE '%' + word + '%'
  ORDER BY c.url, c.table_no, c.row_no, c.col_no;
ENDPROC;
