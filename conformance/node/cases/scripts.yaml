# What the shell makes of a container's command.
echo-then-fail: {main: {script: "echo hi; exit 3"}}
false-always: {main: {command: [/bin/false]}, pod: {restartPolicy: Always}, until: crashing}
echo-always: {main: {command: [echo, done]}, pod: {restartPolicy: Always}, until: crashing}
fails-on-failure: {main: {script: "exit 9"}, pod: {restartPolicy: OnFailure}, until: crashing}
succeeds-on-failure: {main: {command: ["true"]}, pod: {restartPolicy: OnFailure}}
tail-never: {main: {command: [tail, -f, /dev/null]}, until: ready}
loop-never: {main: {script: "while true; do echo tick; sleep 1; done"}, until: ready, lines: 2}
echo-then-sleep: {main: {command: [sh, -c], args: ["echo started && sleep 3600"]}, until: ready}
args-alone: {main: {args: [sh, -c, "echo from args; exit 4"]}}
errexit: {main: {command: [sh, -ec, "echo one\nfalse\necho two"]}}
errexit-spares-tests: {main: {script: "set -e; false || echo a; if false; then :; fi; ! true; false && true; echo b"}}
nounset: {main: {script: "set -u; echo $NOPE; echo after"}}
required-variable: {main: {script: ': "${URL:?is required}"; echo after'}}
pipefail: {main: {script: "false | true; echo $?; set -o pipefail; false | true"}}
trace: {main: {command: [sh, -xc, "a=1; test -n 'b c'"]}}
defaults: {main: {script: 'e=; echo ${u:-a} ${e:-b} ${e-c} ${u:=d} $u ${u:+e} ${#u}'}}
trimming: {main: {script: 'f=/a/b.tar.gz; echo ${f##*/} ${f%.*} ${f%%.*} ${f#/a} ${f/tar/zip} ${f:3:1}'}}
arithmetic: {main: {script: 'i=7; echo $((i*2+1)) $((i/2)) $((-i%3)) $((i>3?1:0)); exit $((i-2))'}}
divide-by-zero: {main: {script: 'echo $((1/0)); echo after'}}
substitution: {main: {script: 'a=$(echo x; echo y); echo "$a"; echo $a `echo z` $(echo $(echo deep))'}}
here-document: {main: {script: "n=2\ncat <<EOF > /tmp/c\nn is $n\n  \\$n\nEOF\ncat /tmp/c\ncat <<'X' | tr a-z A-Z\nraw $n\nX\n"}}
case: {main: {script: 'for v in a.yml b.txt c; do case $v in *.yml|*.yaml) echo yaml;; *.txt) echo text;; *) exit 6;; esac; done'}}
functions: {main: {script: 'say() { local w=$1; shift; echo "$w: $*"; return 3; }; say a b c; echo $? "[$w]"'}}
counting: {main: {script: 'i=0; until [ $i -ge 3 ]; do i=$((i+1)); [ $i = 2 ] && continue; echo $i; sleep 1; done'}}
exit-trap: {main: {script: "trap 'echo cleanup $?' EXIT; (exit 5); exit"}}
jobs: {main: {script: '(sleep 1; echo late; exit 4) & echo early; wait $!'}}
kill-a-job: {main: {script: 'sleep 100 & sleep 1; kill $!; wait $! 2>/dev/null; echo $?'}}
positional: {main: {command: [sh, -c, 'echo $0 $# "$2"; for a; do echo "<$a>"; done', name, one, "t w o"]}}
read-lines: {main: {script: 'printf "a=1\nb=2 3\n" | while IFS== read k v; do echo "$v/$k"; done'}}
filters: {main: {script: 'seq 12 | grep 1 | sort -r | head -n 3 | sed "s/1/x/" | cut -c1-2 | wc -l; echo aGk= | base64 -d; echo'}}
awk-and-xargs: {main: {script: "echo 'a b c' | awk '{print $3, $1}' | xargs -n1 echo got"}}
exit-code-wraps: {main: {script: "exit 300"}}
to-stderr: {main: {script: "echo oops >&2; exit 1"}}
nested-shell: {main: {script: "A=1; export B=2; sh -c 'echo [$A] [$B]; exit 7'; echo $?"}}
exec-replaces: {main: {script: "exec echo last; echo never"}}
elapsed: {main: {script: 'a=$(date +%s); sleep 2; [ $(( $(date +%s) - a )) -ge 2 ] && date -u -d @86400 +%F'}}
timeout: {main: {script: 'timeout 1 sleep 30 2>/dev/null; echo $? > /dev/termination-log'}, lines: 0}
bad-number: {main: {script: '[ abc -gt 1 ]'}}
unicode: {main: {script: 'echo "grüße ✓" | tee /tmp/u; wc -c < /tmp/u'}}
temporary-files: {main: {script: 'cd /tmp; mkdir -p a/b; echo 1 > a/b/f; cp -r a c; mv c/b/f c/g; rm -r a; find . -type f; ls; cat a 2>&1'}}
termination-log: {main: {script: "echo no disk > /dev/termination-log; exit 2"}}
termination-path: {main: {script: "printf done > /tmp/why", terminationMessagePath: /tmp/why}}
termination-from-log: {main: {script: "echo one; echo two; exit 1", terminationMessagePolicy: FallbackToLogsOnError}}
init-fails: {main: {command: [sleep, "3600"]}, inits: [{command: [/bin/false]}], pod: {restartPolicy: Always}, until: crashing}
init-fails-never: {main: {command: [sleep, "3600"]}, inits: [{script: "echo no; exit 2"}]}
one-of-two-fails: {main: {command: ["true"]}, others: [{script: "sleep 2; exit 1"}]}
missing-fi: {main: {script: "if true; then echo a"}}
missing-done: {main: {script: "for a in 1; do\n echo $a\n"}}
open-quote: {main: {script: 'echo "a'}}
full-host-name: {main: {command: [hostname, -f]}, pod: {hostname: db-0, subdomain: db}}
no-last-newline: {main: {script: "echo a; printf b; exit 1", terminationMessagePolicy: FallbackToLogsOnError}}
