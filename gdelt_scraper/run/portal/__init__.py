"""Tells a network's login page (a captive portal) from the sites' own answers, before anything is stored."""
