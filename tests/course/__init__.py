"""A package, so that the browser which these tests share is closed when they end."""
