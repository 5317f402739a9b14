from executor_util import ingest, spew

parameters, descriptor, resources = ingest()

for resource in descriptor["resources"]:
    resource["schema"]["fields"].append({"name": "total", "type": "number"})


def with_totals(rows):
    for row in rows:
        yield {**row, "total": row["price"] * row["quantity"] + parameters["shipping"]}


spew(descriptor, (with_totals(rows) for rows in resources))
