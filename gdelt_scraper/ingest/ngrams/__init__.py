"""Lost articles, rebuilt from GDELT's Web NGrams."""
