"""A collection with everything that a browser's export can hold."""

ICON = "data:image/gif;base64,R0lGODlhAQABAIAAAAAAAP///yH5BAEAAAAALAAAAAABAAEAAAIBRAA7"

WHOLE = f"""<!DOCTYPE NETSCAPE-Bookmark-file-1>
<META HTTP-EQUIV="Content-Type" CONTENT="text/html; charset=UTF-8">
<TITLE>Bookmarks</TITLE>
<H1>Bookmarks</H1>
<DL><p>
    <DT><H3 ADD_DATE="1600000000" LAST_MODIFIED="1600000005" PERSONAL_TOOLBAR_FOLDER="true">Coast</H3>
    <DD>Things that live in pools
    <DL><p>
        <DT><A HREF="http://a.test/guide#crabs" ADD_DATE="1600000001" TAGS="shore" ICON="{ICON}">Crabs</A>
        <HR>
        <DT><A HREF="http://a.test/guide#kelp" ICON_URI="http://a.test/favicon.ico">Kelp</A>
        <DD>Read in spring
        <DT><H3>Later</H3>
        <DL><p>
        </DL><p>
    </DL><p>
    <DT><A HREF="http://b.test/">Tides</A>
    <HR>
</DL><p>
"""
