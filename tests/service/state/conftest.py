from tests.databases import postgres, postgres_url, url  # noqa: F401
