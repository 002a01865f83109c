- id: squeal-check
  name: Check local links
  description: Fails on a link to a file or fragment that does not exist.
  entry: squeal check
  args: [--offline, --root, .]
  language: python
  files: (?i)\.(x?html?|md|markdown|mdx|rst|txt)$
  require_serial: true
