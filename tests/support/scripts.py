"""Generates shell scripts, to compare the simulated shell with busybox. They touch only their working folder."""

import random

WORDS = [
    *("a", "b.c", "1", "-7", "''", '""', "'x  y'", '"$A"', "$A", "$x", '"$x"', "${y}", '"$x$y"', "$x/$y.z", "a\\ b"),
    *("${u:-d e}", '"${u:-d  e}"', "${x:+set}", "${u+set}", "${y:=new}", "${#x}", "${x%.*}", "${x#*.}", "${x%%b*}"),
    *('"${x##*[ab]}"', "${x/a/Q}", '"${A// /_}"', "${A:1:2}", "$?", "$#", '"$@"', "$*", '"$*"', '"${1:-none}"', "$n"),
    *('"a\\"b"', '"\\$x"', "'$x'", '"it\'s"', "$(echo $x)", '"$(echo "$A")"', "`echo q`", "$(printf 'a\\n\\n')", "f*"),
    *(
        '"f*"',
        "nothing*",
        "a#b",
        "x=y",
        '"a\nb"',
        '"$(cat f1)"',
        '"(x)"',
        '"$n%"',
        "--k=$x",
        '"[$x]"',
        "$(echo a | wc -c)",
    ),
]
FILTERS = [
    *("cat", "sort", "sort -r", "sort -n", "sort -u", "uniq", "uniq -c", "wc -l", "wc -c", "wc -w", "wc", "head -n 2"),
    *("head -1", "head -c 3", "tail -n 1", "tail -n +2", "tr a-z A-Z", "tr -d 'a '", "tr -s ' '", "tr ' ' '\\n'"),
    *("grep a", "grep -v b", "grep -c .", "grep -q x", "grep -E '^(a|1)'", "grep -o '[a-c]\\+'", "grep -in A", "rev"),
    *("grep -w a", "grep -F .", "cut -d' ' -f2", "cut -c2-3", "cut -d. -f1,2", "sed s/a/X/", "sed 's/[ab]/<&>/g'"),
    *("sed -n 2p", "sed /a/d", "sed -E 's|(.) (.)|\\2\\1|'", "sed -e 1d -e 's/$/!/'", "awk '{print $2, NF}'", "base64"),
    *("awk -F. '/b/ {print $NF}'", "base64 | base64 -d", "md5sum", "tee f2", "xargs echo", "xargs -n1 echo -"),
    *("sort -k2", "sort -t. -k2,2 -r", "sort -n -k2", "cat -n", "awk 'END {print NR, $1}'"),
    *("awk '$1 == \"a\" {print $2}'", "paste -sd,", "tac", "sed '1i top'", "sed '/a/a more'"),
    *('while read -r p q; do echo "$q|$p"; done', '{ read l; echo "<$l>"; }'),
]
FILES = [
    *("touch f3", "rm f1", "rm -f f2", "cp f1 f2", "mv f2 f3", "mkdir d", "mkdir -p d/e", "rm -r d", "ls", "ls d"),
    *("cat f1", "cat f1 f2", "cp f1 d", "wc -l < f1", "rmdir d", "cmp -s f1 f2", "find . -type f | sort", "cp -r d c"),
    *("sed -i s/a/b/ f1", "basename /a/b.c .c", "dirname a/b/", "seq 3", "seq 2 2 6", "expr $n + 2", "true", "false"),
    *("wc -l f1 f2", "wc f1 f1", "seq -s, 3", "cp -v f1 f2", "mkdir -m 700 d && stat -c %a d", "umask"),
    *("truncate -s 2 f1", "truncate -s 0 f2", 'expr length "$A"'),
    *('(while getopts ab: o -a -b x -by -- z; do echo "$o[$OPTARG]"; done; echo $OPTIND)',),
    *("(umask 027; echo a > f4; touch f5; mkdir -p d; stat -c %a f4 f5 d)",),
]


class Generator:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.pick = self.random.choice

    def script(self):
        start = "x=a.b.c; n=2; echo 'a 1' > f1; f() { local x=$1; echo \"f $# $x\"; return $n; }\n"
        option = self.pick(["", "", "", "set -e\n", "set -u\n", "set -o pipefail\n", "trap 'echo bye $?' EXIT\n"])
        return start + option + self.block(2, self.random.randint(2, 6))

    def block(self, depth, count=2):
        return self.pick(["\n", "; ", "\n\n# note\n"]).join(self.statement(depth) for _ in range(count))

    def words(self):
        return " ".join(self.pick(WORDS) for _ in range(self.random.randint(1, 3)))

    def sum(self, depth=2):
        if not depth:
            return self.pick(["n", "$n", "3", "0", "12", "-5", "u"])
        operator = self.pick(["+", "-", "*", "/", "%", "<", ">=", "==", "!=", "&&", "||", "&", "|", "^"])
        return self.pick(["{} {} {}", "({} {} {})"]).format(self.sum(depth - 1), operator, self.sum(depth - 1))

    def test(self):
        word, other = (self.pick(['"$x"', '"$u"', "a.b.c", '"$A"', "''"]) for _ in range(2))
        unary = f"{self.pick(['-f', '-d', '-e', '-s'])} {self.pick(['f1', 'f2', 'd'])}"
        compared = f"$n {self.pick(['-eq', '-lt', '-ge'])} 2"
        test = self.pick([f"{word} = {other}", f"{word} != {other}", f"-z {word}", f"-n {word}", unary, compared])
        return self.pick(["[ {} ]", "test {}", "[ ! {} ]", "[ {} -a -f f1 ]", "[ -d d -o {} ]"]).format(test)

    def simple(self):
        return self.pick(
            [
                f"echo {self.words()}",
                f"printf '[%s]' {self.words()}",
                f"printf '%5s|%-3d|\\n' {self.pick(['a', '$x'])} $n",
                f"echo {self.words()} {self.pick(['>', '>>'])} {self.pick(['f1', 'f2', 'd/f'])}",
                f"printf '%s\\n' {self.words()} {self.words()} | {self.pick(FILTERS)}",
                f"cat f1 2>/dev/null | {self.pick(FILTERS[:8])} | {self.pick(FILTERS[:8])}",
                f"{self.pick('xy')}={self.pick(WORDS)}",
                f"echo $(({self.sum()}))",
                self.pick(["n=$((n + 1))", ": $((n *= 2))", "shift", "unset x", "export y", "echo no >&2", "(exit 3)"]),
                self.pick(["y=1 sh -c 'echo $y $x; exit 4'", "eval 'y=$x; echo $y'", "sh -c 'echo $0 $1' p q"]),
                f"set -- {self.words()}",
                f"f {self.words()}",
                self.pick(FILES),
                self.test(),
            ]
        )

    def statement(self, depth):
        if not depth or self.random.random() < 0.5:
            return self.simple()
        block, simple = self.block(depth - 1), self.simple
        return self.pick(
            [
                f"{simple()} {self.pick(['&&', '||'])} {simple()} {self.pick(['&&', '||'])} {simple()}",
                f"! {self.test()}",
                f"if {self.test()}; then {block}; elif {simple()}; then {simple()}; else {simple()}; fi",
                f"for y in {self.words()}; do {block}; {self.pick([':', 'break', 'continue'])}; echo $y; done",
                f"i{depth}=0; while [ $i{depth} -lt 2 ]; do i{depth}=$((i{depth}+1)); {block}; done",
                f'case {self.pick(WORDS[:12])} in a|1) {simple()};; *.c) {block};; "") ;; *) {simple()};; esac',
                f"( {block} )",
                f"{{ {block}; }} > g{depth}; cat g{depth}",
                f'y=$( {block} ); echo "$y"',
                f"{{ cat <<{self.pick(['E', chr(39) + 'E' + chr(39), '-E'])}{self.pick(['', ' | sort', ' > f2'])}\n"
                f'\tone $n "q" \\$y\n  $(echo two) ${{u:-d}}\nE\n}}',
            ]
        )
