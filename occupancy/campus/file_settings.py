"""The `[files]` table of campus.toml: what a registrar's export cannot say about itself."""

from pydantic import BaseModel, ConfigDict


class FileSettings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)
