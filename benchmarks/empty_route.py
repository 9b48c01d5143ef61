"""A FastAPI route that computes nothing: the yardstick for serving."""

from fastapi import FastAPI

app = FastAPI()


@app.post("/empty")
async def empty():
    return {}
