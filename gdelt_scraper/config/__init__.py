"""What the user asked for, checked: arguments, settings and the list of proxies."""
