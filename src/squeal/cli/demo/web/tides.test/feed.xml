<?xml version="1.0" encoding="UTF-8"?>
<rss version="2.0"><channel><title>Tide pools</title><link>http://tides.test/</link>
<item><title>Shore crabs</title><link>http://tides.test/guide/crabs.html</link><pubDate>Fri, 01 Mar 2024 08:30:00 GMT</pubDate></item>
<item><title>Limpets</title><link>http://tides.test/guide/limpets.html</link><pubDate>Mon, 12 Feb 2024 17:00:00 GMT</pubDate></item>
</channel></rss>
