"""Reads attestations with in-toto's own bindings, which refuse unknown fields and bad digests."""

# mypy: disable-error-code="import-not-found,import-untyped"
import json
import sys
from pathlib import Path

from google.protobuf import json_format
from in_toto_attestation.predicates.test_result.v0 import test_result_pb2
from in_toto_attestation.v1 import resource_descriptor, statement, statement_pb2

for name in sys.argv[1:]:
    (line,) = Path(name).read_text(encoding="utf-8").splitlines()
    parsed = json_format.Parse(line, statement_pb2.Statement())
    statement.Statement.copy_from_pb(parsed).validate()
    predicate = json.loads(line)["predicate"]
    result = json_format.ParseDict(predicate, test_result_pb2.TestResult())
    for each in result.configuration:
        resource_descriptor.ResourceDescriptor.copy_from_pb(each).validate()
