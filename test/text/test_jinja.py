"""Our Jinja against Python's, which is set up as transformers sets it up."""

import itertools
import json
import os
import random
import re
import subprocess
from datetime import datetime
from pathlib import Path

import pytest

sandbox = pytest.importorskip("jinja2.sandbox")

VARIABLES = {
    "messages": [
        {"role": "system", "content": "Be brief."},
        {"role": "user", "content": " Hi,\u00a0Zoë 😀\n"},
        {"role": "assistant", "content": "<think>\nwhy\n</think>\n\nHello"},
        {"role": "user", "content": "Bye"},
    ],
    "s": "añb€c😀",
    "xs": [3, 1, 2],
    "d": {"b": 1, "A": [1.5, None, True], "c": {"q": 'it\'s "x"\n\\é\x01😀'}},
    "nil": None,
    "evil": " <|end|> ",
}


def raise_exception(message):
    raise ValueError(message)


def tojson(value, ensure_ascii=False, indent=None, separators=None, sort_keys=False):
    return json.dumps(
        value, ensure_ascii=ensure_ascii, indent=indent, separators=separators, sort_keys=sort_keys
    )


def reference(template, variables=VARIABLES):
    environment = sandbox.ImmutableSandboxedEnvironment(
        trim_blocks=True, lstrip_blocks=True, extensions=["jinja2.ext.loopcontrols"]
    )
    environment.filters["tojson"] = tojson
    environment.globals["raise_exception"] = raise_exception
    environment.globals["strftime_now"] = lambda form: datetime.now().strftime(form)
    # transformers runs a generation block as a call block, whose variables stay inside.
    template = re.sub(r"({%-?\s*(?:end)?)generation(?=\s*-?%})", r"\1with", template)
    return environment.from_string(template).render(variables)


@pytest.fixture(scope="module")
def ours():
    program = os.environ["NNTR_RENDER_TEMPLATE"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}
    with subprocess.Popen([program], **pipes) as process:

        def render(template, variables=VARIABLES):
            request = json.dumps({"template": template, "variables": variables})
            print(request, file=process.stdin, flush=True)
            return json.loads(process.stdout.readline())

        yield render
    assert process.returncode == 0


def check(ours, template):
    answer = ours(template)
    assert answer.get("text", answer) == reference(template), template


def lines(text):
    return text.strip().split("\n")


EXPRESSIONS = lines(r"""
1, -2, 1.5, 2.0, 1e3, 1e16, 1e-5, -0.0, 0.1 + 0.2, true, False, none, None
'a' "b", 'it\'s', "\n\t\\\x41\u00e9\U0001F600\101\q", '}}', '%}'
[], [1], [1, 'a',], (), (1,), (1, 2), {}, {'a': {'b': 1}}, {1: 2, 1: 3}
d, [s, '\u00a0\u200b\x7f', "'", '"'], [missing]
1 + 2 * 3, (1 + 2) * 3, 7 / 2, 4 / 2, 2 ** 3 ** 2, 2 ** -1, -2 ** 2, 1 - -1, +3, true + 1
7 // 2, -7 // 2, 7 // -2, 7 % 3, -7 % 3, 7 % -3, 7.5 // 2, -7.5 % 2
'a' + s, 'a' ~ 1 ~ nil ~ missing ~ xs, 2 * 3 ~ 4, 'ab' * 2, 2 * [1], 'a' * -1, xs + [4]
1 < 2 < 3, 1 < 3 < 2, 1 == 1.0, 1 == true, '1' == 1, 'a' < 'b', 'é' > 'z', 2 >= 2, 3 <= 2
[1, 2] < [1, 3], [1] < [1, 0], [1] == (1,), {'a': 1, 'b': 2} == {'b': 2, 'a': 1}
missing == other, missing == nil, nil != none
'€' in s, '' in s, 'x' not in s, 2 in xs, 'b' in d, 1 in d, 1 in missing, not 2 in xs
0 or 'a', 1 and 'b', '' and missing.x, [] or {} or nil, not missing, not 0.0, not not s
'y' if xs else 'n', ('y' if nil) is defined, 1 if false else 2 if false else 3
d.b, d['b'], d.c.q, d.A.0, [[1, 2]].0.1, d.x is defined, nil.x is defined, s.x is defined
xs[0], xs[-1], xs[3] is defined, xs[-4] is defined, xs['a'] is defined, s[1], s[-1]
{'items': 1}.items == 1, {'items': 1}['items'], {}['items'] is defined
xs[1:], xs[:-1], xs[::-1], xs[:], s[1:4], s[::-2], (1, 2, 3)[1:], ''[1:], xs[none:2]
evil.strip(), evil.lstrip(), evil.rstrip(), s.strip('😀ac'), '\u3000\x1fa\u00a0\x85'.strip()
s.upper(), 'ÀB'.lower(), 'éA bC'.capitalize(), "it's a-b c1d".title(), "it's a-b (cD" | title
s.startswith('añ'), s.endswith('c'), s.endswith(('x', '😀')), 'a'.startswith('ab'), s.endswith('')
' a  b\n'.split(), ' a b c '.split(none, 1), 'a,,b,'.split(','), 'a,b,c'.split(',', 1)
'aaa'.replace('a', 'bb', 2), s.replace('€', ''), '-'.join(['a', 'b']), s.find('c'), s.find('x')
''.split(','), 'aaaa'.count('aa'), 121 | replace(1, 3)
d.get('b'), d.get('x'), d.get('x', 5), d.keys() | list, d.values() | first, d.items() | list
s | length, xs | count, d | length, missing | length, -3 | abs, -1.5 | abs, xs | length - 1
nil | string, missing | string, 'a' | safe ~ 1, 1 | trim, '.a.' | trim('.'), 'aB' | upper | lower
missing | default('x'), nil | default('x'), '' | d('x', true), missing | default, 'aB' | capitalize
'12' | int, ' -3.9 ' | int, 'x' | int, 'x' | int(7), nil | int, 2.9 | int, '1.5' | float, 2 | float
'a\n\nb\n' | indent, 'a\n\nb' | indent(2, true, true), 'a\nb' | indent('> ')
d | tojson, d | tojson(indent=2), d | tojson(ensure_ascii=true), [[], {}] | tojson(indent=1)
d | tojson(separators=(',', ':'), sort_keys=true), {1: (2,), none: 1.0} | tojson, s | tojson
xs | first, xs | last, [] | first is defined, s | list, d | list, s | reverse, xs | reverse | list
xs | join, xs | join(', '), messages | join('/', attribute='role'), d | items | list
xs | sort, xs | sort(reverse=true), ['b', 'A', 'a', 'B'] | sort, ['b', 'B'] | sort(false, true)
messages | sort(attribute='role') | map(attribute='content') | list
d | dictsort, {'a': 2, 'b': 1} | dictsort(by='value'), ['a', 'A', 'b'] | unique | list
xs | min, xs | max, xs | sum, [[1], [2]] | sum(start=[]), ['a', 'B'] | max
['a'] | map('upper') | list, ['ab'] | map('replace', 'a', 'c') | list, nil | map('upper') | list
[d] | map(attribute='A.0') | list, [d] | map(attribute='x', default=0) | list
xs | select('odd') | list, xs | reject('>', 1) | list, [0, 1] | select | list
messages | selectattr('role', 'equalto', 'user') | list | length
messages | rejectattr('role', 'in', ['user']) | map(attribute='role') | join
'y' if [] | select else 'n', 'y' if {}.keys() else 'n', missing | items | list
4 is even, 4 is odd, 9 is divisibleby 3, 9 is not divisibleby(2), 1 is in xs, 1 is eq 1, 1 is ne 1
1 is lt 2, 2 is le 2, 1 is gt 2, 1 is ge 2, nil is sameas none, 0 is sameas false, range is callable
range(3) | list, range(1, 4) | list, range(5, 0, -2) | list, range(0) | list, range(4)[1:] | list
dict(a=1), dict({'a': 1}, b=2), dict([('a', 1)], **{'c': 3}), namespace(a=1).a
strftime_now is defined, strftime_now('%%'), strftime_now('%Y-%m-%d') | length
""")

TEMPLATES = [
    "",
    "a { b } % # }} %}\n",
    "a\n\n",
    "a\r\nb\rc{{ 'd\r\ne' }}\r\n",
    "{{ 'a\\\nb' }}{{ missing }}{{ nil }}{{ 1, 2 }}",
    "a{# {{ 1 }} {% if %} #}b",
    "{% if nil %}a{% elif xs %}b{% elif s %}c{% else %}d{% endif %}",
    "{% if nil %}{{ 1 | no_such_filter }}{% else %}d{% endif %}",
    "{% for x in xs %}{{ loop.index, loop.index0, loop.revindex, loop.revindex0, loop.length }}"
    "{{ loop.first, loop['last'], loop.previtem, loop.nextitem }}{% endfor %}",
    "{% for x in xs if x > 1 %}{{ x, loop.last, loop.length }}{% endfor %}",
    "{% for x in [] %}a{% else %}b{% endfor %}{% for x in missing %}a{% endfor %}",
    "{% for x in xs %}a{% break %}{% else %}b{% endfor %}",
    "{% for x in xs %}{% if x == 1 %}{% continue %}{% endif %}{{ x }}{% endfor %}",
    "{% for x in xs %}{% for y in s %}{{ loop.index }}{% break %}{% endfor %}{{ loop.index }}"
    "{% endfor %}",
    "{% for k, v in d.items() %}{{ k }}={{ v }};{% endfor %}{% for k in d %}{{ k }}{% endfor %}",
    "{% for a, (b, c) in [(1, (2, 3))] %}{{ a, b, c }}{% endfor %}",
    "{% set a, b = 1, 2 %}{% if a %}{% set b = 3 %}{% endif %}{{ a, b }}",
    "{% set n = 0 %}{% for x in xs %}{% set n = n + x %}{{ n }}{% endfor %}{{ n, x is defined }}",
    "{% set ns = namespace(n=0) %}{% for x in xs[::-1] %}{% set ns.n = ns.n * 10 + x %}"
    "{% endfor %}{{ ns.n }}",
    "{% set ns = namespace(on=true) %}{% for x in xs if ns.on %}{{ x }}{% set ns.on = false %}"
    "{% endfor %}",
    "{% set a %} {{ s }}{% set b = 1 %} {% endset %}{{ a | length, b is defined }}",
    "{% set a | trim | replace('x', 'y') %} x {% endset %}[{{ a }}]",
    "{% filter trim | upper %} a {% endfilter %}",
    "{% generation %}a{% set b = 1 %}{% endgeneration %}{{ b is defined }}",
    "{% macro f(a, b=a + 1, c=none) %}{{ a, b, c }}{% endmacro %}{{ f(1), f(1, c=3), f(b=0) }}",
    "{% macro f(a=1) %}{{ a is defined }}{% endmacro %}{{ f(), f(missing) }}",
    "{% macro f(n) %}{{ n }}{{ f(n - 1) if n }}{% endmacro %}{{ f(30) | length }}",
    "{% macro f() %}{{ late, x is defined, g() }}{% endmacro %}{% macro g() %}g{% endmacro %}"
    "{% set late = 1 %}{% for x in xs %}{{ f() }}{% endfor %}",
    "{% macro f(ns) %}{% set ns.a = 2 %}{% set s = 1 %}{% endmacro %}{% set n = namespace() %}"
    "{{ f(n) }}{{ n.a, s }}",
]


@pytest.mark.filterwarnings("ignore:invalid escape sequence")
@pytest.mark.parametrize("expression", EXPRESSIONS)
def test_expression(ours, expression):
    check(ours, "{{ [" + expression + "] }}")


@pytest.mark.parametrize("template", TEMPLATES)
def test_template(ours, template):
    check(ours, template)


TYPE_TESTS = "boolean defined false float integer iterable mapping none number sequence string true"


@pytest.mark.parametrize("name", TYPE_TESTS.split())
def test_type_test(ours, name):
    values = "[missing, nil, true, false, 0, 1, 1.0, s, xs, (1,), d, xs | select]"
    check(ours, "{% for v in " + values + " %}{{ v is " + name + " }}{% endfor %}")


def test_every_slice(ours):
    bounds = "[none, -9, -6, -2, -1, 0, 1, 5, 6, 9]"
    check(
        ours,
        "{% for a in " + bounds + " %}{% for b in " + bounds + " %}"
        "{% for c in [none, 1, 2, -1, -3, 9] %}{{ s[a:b:c], xs[a:b:c] }}"
        "{% endfor %}{% endfor %}{% endfor %}",
    )


def test_white_space_around_random_tags(ours):
    choose = random.Random(1).choice
    tags = ["{{%s 1 %s}}", "{%%%s set a = 1 %s%%}", "{#%s c %s#}"]
    for _ in range(300):
        parts = []
        for _ in range(4):
            parts += [choose(["", " ", "\t", "\n", "\u00a0", "x"]) for _ in range(3)]
            tag = choose(tags)
            ends = ["", "-"] if tag == tags[0] else ["", "-", "+"]
            parts.append(tag % (choose(["", "-", "+"]), choose(ends)))
        check(ours, "".join(parts[: choose([15, 16])]))


@pytest.mark.parametrize(
    ("template", "message"),
    [
        ("é\n é{{ 1 + }}", 'line 2, column 10: expected a value, but found "}}"'),
        ("a\r\n{% if s %}", 'line 2, column 4: "if" is not closed by "endif"'),
        ("{% if s %}{% endfor %}", 'column 14: the tag "endfor" is out of place'),
        ("{% break %}", '"break" is out of place'),
        ("{{ s", 'column 1: the tag is not closed by "}}"'),
        ("{{ 'a }}", "column 4: the string is not closed"),
        ("{{ '\\", "the string is not closed"),
        ("{{ '\\x4' }}", "the escape names no character"),
        ("{# a", "the comment is not closed"),
        ("{{ a ? b }}", 'column 6: unexpected "?"'),
        ("{{ s | nope }}", 'column 8: the filter "nope" is not supported'),
        ("{{ s is nope }}", 'the test "nope" is not supported'),
        ("{{ xs.append(1) }}", 'the method "append" is not supported on a list'),
        ("{{ missing.a }}", 'column 12: the undefined "missing" has no attribute "a"'),
        ("{{ missing[0] }}", "has no items"),
        ("{{ missing() }}", 'the undefined "missing" cannot be called'),
        ("{{ 'a' + d.x }}", 'column 8: "+" cannot take a string and the undefined "x"'),
        ("{{ 1 < 'a' }}", "have no order"),
        ("{{ 1 % 0 }}", "division by zero"),
        ("{{ xs[::0] }}", "cannot be zero"),
        ("{{ s.split('') }}", "is empty"),
        ("{{ xs | select | length }}", "a generator has no length"),
        ("{{ missing | tojson }}", "cannot be written as JSON"),
        ("{{ d | tojson(indnet=2) }}", 'did you mean "indent"'),
        ("{{ s | upper(1) }}", "the call has 1 argument"),
        ("{{ range(100001) | length }}", "more than 100000 items"),
        ("{% for x in nil %}{% endfor %}", "but got none"),
        ("{% set a, b = xs %}", "3 values cannot be unpacked into 2 variables"),
        ("{% set d.b = 1 %}", "only a namespace's attributes can be set"),
        ("{% macro f(a) %}{% endmacro %}{{ f(1, a=2) }}", '"a" twice'),
        ("{% macro f() %}\n{{ raise_exception('No ' ~ 1) }}{% endmacro %}{{ f() }}", "line 2"),
        ("{{ raise_exception('No ' ~ 1) }}", "refuses these messages: No 1"),
    ],
)
def test_both_refuse(ours, template, message):
    assert message in ours(template)["error"]
    with pytest.raises(Exception, match=r"."):
        reference(template)


def repeated(start, step):
    return (
        f"{{% set ns = namespace(a={start}, b={start}) %}}{{% for _ in range(45) %}}"
        f"{{% set ns.a = {step.replace('@', 'ns.a')} %}}"
        f"{{% set ns.b = {step.replace('@', 'ns.b')} %}}{{% endfor %}}"
    )


BEYOND = {
    "tag": ("\n {% include 'a' %}", 'line 2, column 5: the tag "include" is not supported'),
    "recursive": ("{% for x in xs recursive %}{% endfor %}", 'found "recursive"'),
    "percent": ("{{ '%s' % 1 }}", '"%" cannot take a string'),
    "integer": ("{{ 2 ** 63 }}", "64 bits"),
    "literal": ("{{ 9223372036854775808 }}", "64 bits"),
    "source": ("a" * (2**20 + 1), "the limit is 1048576"),
    "binary": ("a\0", "column 2: the template is not UTF-8 text"),
    "brackets": ("{{ " + "(" * 10**5 + " }}", "50 deep"),
    "signs": ("{{ " + "-" * 10**5 + "1 }}", "50 deep"),
    "negations": ("{{ " + "not " * 10**5 + "1 }}", "50 deep"),
    "tests": ("{{ 1" + " is eq [1" * 10**4 + " }}", "50 deep"),
    "targets": ("{% set " + "(" * 10**5 + " %}", "50 deep"),
    "blocks": ("{% if 1 %}" * 10**4, "50 deep"),
    "chain": ("{{ 1" + "+1" * 10**5 + " }}", "500 deep"),
    "recursion": ("{% macro f() %}{{ f() }}{% endmacro %}{{ f() }}", "500 deep"),
    "loops": ("{% for a in range(9999) %}" * 3 + "{% endfor %}" * 3, "10000000 steps"),
    "power": ("{{ 1 ** 9999999999999 }}", "steps"),
    "repeat": ("{{ [] * 9999999999999 }}", "steps"),
    "output": ("{% for a in range(9999) %}" + "a" * 9999 + "{% endfor %}", "16 MiB"),
    "string": (repeated("'a'", "@ + @"), "16 MiB"),
    "list": (repeated("[1]", "@ + @"), "steps"),
    "nesting": (repeated("1", "[[@]]"), "50 deep"),
    "equality": (repeated("1", "[@, @]") + "{{ ns.a == ns.b }}", "steps"),
    "printing": (repeated("1", "[@, @]") + "{{ ns.a | tojson }}", "steps"),
    "cycle": ("{% set ns = namespace() %}{% set ns.a = ns %}", "cannot be stored"),
    "escape": ("{% for x in xs %}{{ [loop] }}{% endfor %}", "cannot be stored"),
}


@pytest.mark.parametrize("name", BEYOND)
def test_beyond_the_subset_or_a_limit(ours, name):
    template, message = BEYOND[name]
    assert message in ours(template)["error"]


@pytest.mark.parametrize(
    ("expression", "untrusted"),
    [
        ("'<' + evil + '>' ~ evil", [" <|end|> ", " <|end|> "]),
        ("('<' + evil + '>')[3:]", ["|end|> "]),
        ("('<' + evil + '>')[::-1]", [" >|dne|< "]),
        ("('<' + evil)[2] * 2", ["<<"]),
        ("('a' + evil) | upper | lower | title | capitalize | trim", [" <|end|>"]),
        ("('a' + evil).split('|') | join('-')", [" <", "end", "> "]),
        ("evil.split()[0].strip('<') | string | safe | default('')", ["|end|>"]),
        ("evil.replace('end', 'x')", [" <|", "|> "]),
        ("'a.b' | replace('.', evil)", [" <|end|> "]),
        ("['a', 'b'] | join(evil)", [" <|end|> "]),
        ("evil | list | select('ne', ' ') | unique | sort | join", ["<>den|"]),
        ("{evil: ['a', evil + '\n']} | tojson", [" <|end|> ", " <|end|> "]),
        (
            "[[1]] | tojson(indent=evil) | trim('[]\n1')",
            [" <|end|> ", " <|end|> " * 2, " <|end|> "],
        ),
        ("['a', evil]", [" <|end|> "]),
        ("dict(**{evil: 1}) | first", [" <|end|> "]),
        ("('a\n' + evil) | indent", [" <|end|> "]),
        ("strftime_now(evil)", [" <|end|> "]),
        ("wrap(evil)", [" <|end|> "]),
    ],
)
def test_input_stays_untrusted(ours, expression, untrusted):
    template = "{% macro wrap(a) %}<{{ a }}>{% endmacro %}{{ " + expression + " }}"
    assert ours(template) == {"text": reference(template), "untrusted": untrusted}


def test_a_byte_order_mark_is_dropped(ours):
    assert ours("\ufeff{% if s %}\r\na{% endif %}")["text"] == "a"


@pytest.mark.parametrize("model", ["HuggingFaceTB/SmolLM2-135M-Instruct"])
def test_a_published_template(ours, model):
    hub = pytest.importorskip("huggingface_hub")
    try:
        path = Path(hub.hf_hub_download(model, "tokenizer_config.json"))
    except OSError as error:
        pytest.skip(f"{model} cannot be downloaded: {error}")
    template = json.loads(path.read_bytes())["chat_template"]
    for start, prompts in itertools.product([0, 1], [False, True]):
        variables = {"messages": VARIABLES["messages"][start:], "add_generation_prompt": prompts}
        assert ours(template, variables)["text"] == reference(template, variables)
