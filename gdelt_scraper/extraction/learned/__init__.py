"""The two kinds of model that extraction runs, and the trained ones as plain data."""

FILE_NAME = "models.json.gz"
