import re

from conformance.applications.measuring import output_of


def check() -> None:
    output = output_of("clinfo")
    assert re.search(r"Number of devices +1\b", output)
    assert not re.findall(r".*<.*(?:error -?\d+|size mismatch).*>.*", output)
