"""Downloader middlewares. Each carries out its part of a visit, and decides nothing about the next."""
