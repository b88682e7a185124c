"""Work on a corpus that a crawl has made, or is making."""
