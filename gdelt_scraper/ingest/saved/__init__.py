"""Pages that were saved elsewhere, as WARC files or folders of HTML, brought into a corpus."""
