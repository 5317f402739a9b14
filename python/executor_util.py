"""For executors in Python: `ingest` reads what the step before wrote, and `spew` writes for the step after."""

import base64
import datetime
import decimal
import json
import re
import sys
import tempfile
import uuid

__all__ = ["Number", "ingest", "spew"]


class Number(decimal.Decimal):
    """A JSON number with a fraction or an exponent. It is exact, and takes a float as the digits that it prints as."""

    __slots__ = ()
    __hash__ = decimal.Decimal.__hash__


def _taking_floats(operation):
    def method(self, other):
        if isinstance(other, float):
            other = decimal.Decimal(repr(other))
        elif not isinstance(other, (int, decimal.Decimal)):
            return NotImplemented
        result = operation(self, other)
        return Number(result) if isinstance(result, decimal.Decimal) else result

    return method


def _teach_number():
    # The default context would round sums and products to 28 digits.
    exact = decimal.Context(prec=decimal.MAX_PREC)
    for name, operation in (("add", exact.add), ("sub", exact.subtract), ("mul", exact.multiply)):
        setattr(Number, f"__{name}__", _taking_floats(operation))
        setattr(Number, f"__r{name}__", _taking_floats(lambda a, b, operation=operation: operation(b, a)))
    for name in "truediv rtruediv floordiv rfloordiv mod rmod pow rpow eq ne lt le gt ge".split():
        setattr(Number, f"__{name}__", _taking_floats(getattr(decimal.Decimal, f"__{name}__")))
    Number.__neg__ = lambda self: Number(self.copy_negate())
    Number.__abs__ = lambda self: Number(self.copy_abs())


_teach_number()

# The json module can't write a Decimal as a number. It goes as a string between these marks, whose quotes are then cut.
_MARK = uuid.uuid4().hex


def _as_json(value):
    if isinstance(value, decimal.Decimal):
        if not value.is_finite():
            return float(value)
        return _MARK + (format(value, "f") if -30 < value.adjusted() < 0 else str(value)) + _MARK
    if isinstance(value, (datetime.date, datetime.time)):
        return value.isoformat()
    if isinstance(value, bytes):
        return base64.b64encode(value).decode()
    raise TypeError(f"A {type(value).__name__} is not a value that a table can hold.")


_decode = json.JSONDecoder(parse_float=Number).decode
_encode = json.JSONEncoder(separators=(",", ":"), default=_as_json).encode


def _line(value):
    return (_encode(value).replace('"' + _MARK, "").replace(_MARK + '"', "") + "\n").encode()


def _is_local(resource):
    if "data" in resource:
        return False
    if "path" in resource:
        return not re.match(r"[a-zA-Z][a-zA-Z\d+.-]+://", resource["path"])
    return "url" not in resource


class _Rows:
    """The rows of one table, as dicts. `spec` is its entry in the descriptor."""

    def __init__(self, spec, stream):
        self.spec = spec
        self._lines = iter(stream.readline, b"\n")

    def __iter__(self):
        return self

    def __next__(self):
        line = next(self._lines)
        if not line:
            raise StopIteration
        return _decode(line.decode())

    def _set_aside(self):
        """Moves the unread rows to a temporary file, so that the next table can be read without losing them."""
        rest = tempfile.SpooledTemporaryFile(1 << 16)
        for line in self._lines:
            if not line:
                break
            rest.write(line)
        rest.seek(0)
        self._lines = iter(rest.readline, b"")


def _tables(specs, stream):
    stream.readline()
    rows = None
    for spec in specs:
        if rows:
            rows._set_aside()
        rows = _Rows(spec, stream)
        yield rows


def ingest():
    """Gives the step's parameters, the descriptor, and an iterator of rows for each local resource."""
    parameters = _decode(sys.argv[1]) if len(sys.argv) > 1 else {}
    stream = sys.stdin.buffer
    descriptor = _decode(stream.readline().decode() or '{"resources": []}')
    return parameters, descriptor, _tables([each for each in descriptor["resources"] if _is_local(each)], stream)


def spew(descriptor, resources=()):
    """Writes the descriptor, and then the rows of each of its local resources."""
    sys.stdout.flush()
    # Its own buffer, which PYTHONUNBUFFERED doesn't switch off.
    with open(sys.stdout.fileno(), "wb", buffering=1 << 16, closefd=False) as output:
        output.write(_line(descriptor))
        output.flush()
        for rows in resources:
            output.write(b"\n")
            output.writelines(map(_line, rows))
