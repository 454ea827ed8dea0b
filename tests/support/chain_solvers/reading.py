import re


def numbers(text):
    return [int(digits) for digits in re.findall(r"\d+", text)]


def find(pattern, text):
    """The one group that matched, as a number if it is one."""
    (found,) = filter(None, re.search(pattern, text).groups())
    return int(found) if found.isdigit() else found


def has(pattern, text):
    return re.search(pattern, text) is not None


def steps(text):
    return re.findall(r"^\d+\. (.*)", text, re.M)


def points(text):
    return re.findall(r"^- (.*)", text, re.M)


def named(names, text):
    """Those of the names that are in the text, in its order."""
    return [word for word in re.findall(r"\w+", text) if word in names]
