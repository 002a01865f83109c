from squeal.formats.archives.records import is_archive as is_archive  # TRANSITIONAL
from squeal.formats.archives.records import read_archive as read_archive  # TRANSITIONAL
