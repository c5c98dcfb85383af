"""The solution itself. main.py calls it, and works for any signature."""
import struct


def solve(point, inputs):
    """Takes the parameters and the bytes of each argument, and returns the bytes of each result."""
    vector = struct.Struct(f"<{point['N']}Q")
    a, b = vector.unpack(inputs["a"]), vector.unpack(inputs["b"])
    c = sum(x * y for x, y in zip(a, b)) % 2**64
    return {"c": struct.pack("<Q", c)}
