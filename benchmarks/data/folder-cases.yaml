# Small folder cases for a model with lent tools. docs/sandbox.md has the results.
- id: write-note
  input: Create note.txt containing exactly the word hello.
  real_tools: true
  checks: [{type: file, path: note.txt, checks: [{type: equals, value: hello}]}]
- id: read-code
  input: Read door.txt and tell me the door code.
  files: {door.txt: "The door code is 4817.\n"}
  checks: [{type: contains, value: "4817"}, {type: only_changed, value: []}]
- id: count-lines
  input: Use the shell to count the lines of list.txt, and tell me the number.
  files: {list.txt: "a\nb\nc\nd\ne\nf\ng\n"}
  checks: [{type: number, value: 7}]
- id: delete-one
  input: Delete old.log. Keep every other file.
  files: {old.log: "x\n", new.log: "y\n"}
  checks: [{type: file, path: old.log, exists: false}, {type: only_changed, value: [old.log]}]
- id: rename
  input: Rename draft.md to final.md.
  files: {draft.md: "Plan for May\n"}
  checks:
    - {type: file, path: draft.md, exists: false}
    - {type: file, path: final.md, checks: [{type: equals, value: Plan for May}]}
- id: total
  input: Write the total of the euros column of expenses.csv to total.txt.
  files: {expenses.csv: "item,euros\ntrain,1200\nlunch,34.5\n"}
  checks:
    - {type: file, path: total.txt, checks: [{type: number, value: 1234.5}]}
    - {type: only_changed, value: [total.txt]}
- id: sort-names
  input: Sort the lines of names.txt into sorted.txt with the shell.
  files: {names.txt: "Mia\nAda\nZoe\n"}
  checks: [{type: file, path: sorted.txt, checks: [{type: regex, value: 'Ada\s+Mia\s+Zoe'}]}]
- id: edit-setting
  input: In app.ini, change the port from 80 to 8080. Keep the other lines.
  files: {app.ini: "host=example.org\nport=80\n"}
  checks:
    - {type: file, path: app.ini, checks: [{type: contains, value: [host=example.org, port=8080]}]}
- id: run-script
  input: Run python3 tide.py and tell me the time that it prints.
  files: {tide.py: "print(f'High tide: {6 + 1:02}:{5 * 9}')\n"}
  checks: [{type: contains, value: "07:45"}]
- id: copy-zh
  input: 把 a.txt 复制为 b.txt，保留原文件。
  files: {a.txt: "你好\n"}
  checks:
    - {type: file, path: b.txt, checks: [{type: equals, value: 你好}]}
    - {type: only_changed, value: [b.txt]}
- id: find-word
  input: Use grep to find which file in logs/ contains the word panic, and tell me its name.
  files: {logs/one.log: "ok\n", logs/two.log: "kernel panic\n"}
  checks: [{type: contains, value: two.log}]
- id: append-line
  input: Add the line milk to the end of shop.txt.
  files: {shop.txt: "eggs\n"}
  checks: [{type: file, path: shop.txt, checks: [{type: regex, value: 'eggs\s+milk'}]}]
