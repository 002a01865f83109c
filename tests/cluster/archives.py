import json


def record(kind, url, block, date="2024-01-01T00:00:00Z", content_type="application/http"):
    fields = f"WARC-Type: {kind}\r\nWARC-Target-URI: {url}\r\nWARC-Date: {date}\r\nContent-Type: {content_type}"
    return f"WARC/1.0\r\n{fields}\r\nContent-Length: {len(block.encode())}\r\n\r\n{block}\r\n\r\n".encode()


def response(url, html="", status="200 OK", header="Content-Type: text/html; charset=utf-8", **options):
    return record("response", url, f"HTTP/1.1 {status}\r\n{header}\r\n\r\n{html}", **options)


def wat(url, links=(), head=(), status="200", headers=(), kind="response"):
    """As Common Crawl's extractor writes it."""
    described = {
        "Response-Message": {"Status": status, "Version": "HTTP/1.1", "Reason": "OK"},
        "Headers": {"Content-Type": "text/html", **dict(headers)},
        "HTML-Metadata": {"Head": dict(head), "Links": list(links)},
    }
    envelope = {
        "WARC-Header-Metadata": {"WARC-Type": kind, "WARC-Date": "2024-01-01T00:00:00Z", "WARC-Target-URI": url},
        "Payload-Metadata": {"HTTP-Response-Metadata": described},
    }
    return record("metadata", url, json.dumps({"Envelope": envelope}), content_type="application/json")
