"""Holds the traffic between pitcrew and its stand-ins to the schemas of the services' makers.

A request must be valid as a whole. A stand-in leaves out the fields that pitcrew does not read, so
of a reply it is only asked that each of its fields is declared, and has the declared type.

Usage: schemas.py TRAFFIC GITHUB_REST GITHUB_GRAPHQL GITEA JIRA ADF LINEAR
"""

import json
import re
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import parse_qs, urlsplit

import graphql
import jsonschema

Json = Any
TYPES = {
    "object": dict,
    "array": list,
    "string": str,
    "integer": int,
    "number": (int, float),
    "boolean": bool,
}


class Rest:
    """An API in OpenAPI 3 or Swagger 2, whose paths are below `prefix`."""

    def __init__(self, file: str, prefix: str) -> None:
        self.document: Json = json.loads(Path(file).read_text())
        self.prefix = prefix

    def faults(self, exchange: Json) -> Iterator[str]:
        url = urlsplit(exchange["url"])
        operation = self.operation(exchange["method"], url.path)
        if operation is None:
            yield "there is no such operation"
            return
        parameters = [self.resolved(it) for it in operation.get("parameters", [])]
        for name in parse_qs(url.query).keys() - {it["name"] for it in parameters}:
            yield f"there is no parameter {name}"
        bodies = [it for it in parameters if it["in"] == "body"]
        for body in bodies or [operation.get("requestBody", {})]:
            yield from self.misfits(exchange["body"], self.schema(body), "body", True)
        reply = operation["responses"].get(str(exchange["status"]))
        if exchange["status"] < 300 and reply is None:
            yield f"there is no status {exchange['status']}"
        elif exchange["status"] < 300:
            yield from self.misfits(
                exchange["reply"], self.schema(reply), "reply", False
            )

    def operation(self, method: str, path: str) -> Json:
        """Of several paths that fit, the one with the most fixed text is meant."""
        fitting = [
            (len(re.sub(r"\{.*?\}", "", template)), template)
            for template, methods in self.document["paths"].items()
            if method.lower() in methods
            and re.fullmatch(
                "[^/]+".join(map(re.escape, re.split(r"\{.*?\}", template))),
                path.removeprefix(self.prefix),
            )
        ]
        return (
            self.document["paths"][max(fitting)[1]][method.lower()] if fitting else None
        )

    def resolved(self, node: Json) -> Json:
        while "$ref" in node:
            parts = node["$ref"].split("/")[1:]
            node = self.document
            for part in parts:
                node = node[part]
        return node

    def schema(self, holder: Json) -> Json:
        holder = self.resolved(holder)
        return (
            holder.get("content", {}).get("application/json", holder).get("schema", {})
        )

    def misfits(
        self, value: Json, schema: Json, place: str, is_whole: bool
    ) -> list[str]:
        schema = self.resolved(schema)
        choices = schema.get("oneOf", schema.get("anyOf", schema.get("allOf")))
        if value is None:
            return []
        if choices and "properties" not in schema:
            return min(
                (self.misfits(value, it, place, is_whole) for it in choices), key=len
            )
        if not isinstance(value, TYPES.get(schema.get("type"), object)):  # type: ignore[arg-type]
            return [f"{place} is no {schema['type']}"]
        if value not in schema.get("enum", [value]):
            return [f"{place} may not be {value}"]
        if isinstance(value, list):
            items = schema.get("items", {})
            return [
                it
                for item in value
                for it in self.misfits(item, items, place, is_whole)
            ]
        if not isinstance(value, dict) or "properties" not in schema:
            return []
        required = schema.get("required", []) if is_whole else []
        found = [f"{place} lacks {name}" for name in required if name not in value]
        for name, inner in value.items():
            if name in schema["properties"]:
                field = schema["properties"][name]
                found += self.misfits(inner, field, f"{place}.{name}", is_whole)
            else:
                found.append(f"{place}.{name} is not declared")
        return found


class Jira(Rest):
    """Its own schema says nothing of rich text."""

    def __init__(self, file: str, rich_text: str) -> None:
        super().__init__(file, "")
        self.rich_text = jsonschema.Draft4Validator(
            json.loads(Path(rich_text).read_text())
        )

    def faults(self, exchange: Json) -> Iterator[str]:
        # The schema gives this list the type of one item, and its own example shows a list.
        if exchange["url"].endswith("/remotelink") and exchange["status"] == 200:
            exchange = {**exchange, "reply": next(iter(exchange["reply"]), None)}
        yield from super().faults(exchange)
        if exchange["method"] == "POST":
            yield from (
                it.message
                for it in self.rich_text.iter_errors(exchange["body"]["body"])
            )


class Graph:
    """An API in GraphQL. A query is run with the stand-in's reply as its data."""

    def __init__(self, file: str) -> None:
        self.schema = graphql.build_schema(Path(file).read_text(), assume_valid=True)

    def faults(self, exchange: Json) -> Iterator[str]:
        query = graphql.parse(exchange["body"]["query"])
        rules = [*graphql.specified_rules, graphql.NoDeprecatedCustomRule]
        yield from (it.message for it in graphql.validate(self.schema, query, rules))
        data = exchange["reply"].get("data")
        if data is not None:
            variables = exchange["body"].get("variables")
            result = graphql.execute_sync(
                self.schema, query, data, variable_values=variables
            )
            yield from (it.message for it in result.errors or [])
            if result.data != data:
                yield "the reply is not what the query asks for"


def main() -> None:
    traffic, github, github_graph, gitea, jira, rich_text, linear = sys.argv[1:]
    apis: dict[str, Rest | Graph] = {
        "/api/v3/": Rest(github, "/api/v3"),
        "/api/graphql": Graph(github_graph),
        "/api/v1/": Rest(gitea, "/api/v1"),
        "/rest/api/3/": Jira(jira, rich_text),
        "/graphql": Graph(linear),
    }
    counts = Counter(dict.fromkeys(apis, 0))
    faults: set[str] = set()
    for line in set(Path(traffic).read_text().splitlines()):
        exchange = json.loads(line)
        path = urlsplit(exchange["url"]).path
        for start in filter(path.startswith, apis):
            counts[start] += 1
            request = f"{exchange['method']} {re.sub(r'/[0-9a-f]+(?=/|$)', '/N', path)}"
            faults.update(f"{request}: {it}" for it in apis[start].faults(exchange))
    faults.update(
        f"{start}: no test has called it" for start in apis if not counts[start]
    )
    print("Exchanges that were held to a schema:", dict(counts))
    sys.exit("\n".join(sorted(faults)) or None)


main()
