from tests.databases import database, postgres, postgres_url, url  # noqa: F401
