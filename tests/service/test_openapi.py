import subprocess

from tests.running import AS_WRITER, ROOMCAST, WRITE_KEY

CHECKS = (
    "not_a_server_error,status_code_conformance,"
    "content_type_conformance,response_schema_conformance"
)


def test_every_example_runs(sample):
    ran = 0
    for path, methods in sample.get("/openapi.json").json()["paths"].items():
        for method, operation in methods.items():
            named = (each for each in operation.get("parameters", ()) if each["in"] == "path")
            url = path.format(**{each["name"]: each["schema"]["examples"][0] for each in named})
            content = operation.get("requestBody", {}).get("content", {})
            body = content.get("application/json", {}).get("example")
            ran += (
                sample.request(method, url, json=body, headers=AS_WRITER).raise_for_status()
                is not None
            )
    assert ran > 15


def test_schemathesis_finds_no_fault_and_nothing_outside_the_schema(sample, tmp_path):
    command = [ROOMCAST.with_name("schemathesis"), "run", f"{sample.base_url}/openapi.json"]
    options = [
        "--checks",
        CHECKS,
        "--seed",
        "1",
        "--max-examples",
        "20",
        "--phases",
        "examples,coverage,fuzzing",
    ]
    key = ["--header", f"Authorization: Bearer {WRITE_KEY}"]
    done = subprocess.run([*command, *options, *key], capture_output=True, text=True, cwd=tmp_path)
    assert done.returncode == 0, done.stdout
    assert '"level": "error"' not in sample.log()
