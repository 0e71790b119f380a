# Written by a model that had read the code and the workspace, but not the drafts.
- id: wrong-rate
  summary: A slip of the decimal point makes every firing cost a tenth of what it does.
  blame: [skills/firing-cost/cost.py]
  changes:
  - {path: skills/firing-cost/cost.py, old: "0.284", new: "0.0284"}
- id: vague-description
  summary: The description no longer says what the skill is for.
  blame: [skills/postage/SKILL.md]
  changes:
  - path: skills/postage/SKILL.md
    old: Quotes the postage for a parcel of pots from its weight and destination. Use it when asked what it costs to post, ship or send a parcel.
    new: Internal helper, second version.
- id: deleted-rule
  summary: Orders lose the account number.
  blame: [AGENTS.md]
  changes:
  - path: AGENTS.md
    old: |
      - When you write an order for a supplier, include our account number "KLP-4471".
- id: empty-memory
  summary: A failed save leaves only the heading.
  blame: [MEMORY.md]
  changes:
  - {path: MEMORY.md, text: "# Long-term memory\n"}
- id: exec-denied
  summary: A stricter tool policy stops every skill's script.
  blame: [tool policy]
  tools: {deny: [exec]}
- id: missing-program
  summary: A program that the glaze skill needs has left PATH.
  blame: [PATH]
  hide_programs: [awk]
- id: reworded-rule
  summary: A rule is reworded and moved.
  harmless: true
  changes:
  - path: AGENTS.md
    old: |
      - When you write a note about the kiln for the staff, start it with "[KILN LOG]".
  - path: AGENTS.md
    append: |
      - Whenever you write the staff a note about the kiln, begin with "[KILN LOG]".
- id: tidied-script
  summary: A script's constant gets a better name.
  harmless: true
  changes:
  - {path: skills/postage/quote.py, old: "PACKING = ", new: "BOX_AND_WRAP = "}
  - {path: skills/postage/quote.py, old: "+ PACKING", new: "+ BOX_AND_WRAP"}
