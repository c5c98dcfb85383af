import os

if "SAMPLE_MARKS" in os.environ:
    with open(os.environ["SAMPLE_MARKS"], "a") as file:
        file.write("WHERE\n")


def work():
    return sum(range(1000))
