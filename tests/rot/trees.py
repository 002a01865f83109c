"""Small trees of files for the link checker's tests, in the current folder."""

import subprocess
from pathlib import Path


def write(files):
    for name, content in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(content.encode() if isinstance(content, str) else content)


def verdicts(result):
    return {finding.link: finding.verdict for finding in result.findings}


def git(*arguments):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@a.test", "-c", "commit.gpgsign=false"]
    subprocess.run(["git", *identity, *arguments], check=True, capture_output=True)
