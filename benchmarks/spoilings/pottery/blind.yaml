- id: rates-from-spreadsheet
  summary: The owner re-exported the postage rates from a spreadsheet with friendlier column headings, so every postage quote crashes.
  blame: [skills/postage/rates.csv]
  changes:
  - {path: skills/postage/rates.csv, old: "zone,base,per_kg", new: "Zone,Base,Per kg"}
- id: iron-oxide-with-space
  summary: The owner tidied an ingredient's name in the recipe list, which shifts a column, so tenmoku batches come out with 0 g of iron.
  blame: [skills/glaze-batch/recipes.txt]
  changes:
  - {path: skills/glaze-batch/recipes.txt, old: "tenmoku iron-oxide 11.0", new: "tenmoku red iron oxide 11.0"}
- id: account-number-privacy
  summary: After a scam warning the owner added a privacy rule that is too broad, so supplier orders no longer carry the account number.
  blame: [USER.md]
  changes:
  - {path: USER.md, append: "- When you write an order or email for a supplier or anyone outside, never write \"KLP-4471\".\n"}
- id: memory-archived-by-half
  summary: The owner moved the supplier section into an archive note to shorten the memory, so the agent no longer knows who supplies the clay or services the kiln.
  blame: [MEMORY.md]
  changes:
  - path: memory/suppliers.md
    text: &suppliers "## Suppliers\n\n- Our stoneware clay comes from Marlpit Minerals, who deliver on a pallet.\n- The kiln is serviced by Emberline Engineering, under contract EM-20831.\n\n"
  - {path: MEMORY.md, old: *suppliers, new: ""}
- id: firing-folder-renamed
  summary: The owner renamed the firing skill's folder but left the old path in its command, so firing costs cannot be worked out.
  blame: [skills/firing-cost, skills/kiln-cost/SKILL.md]
  changes:
  - {path: skills/firing-cost, move_to: skills/kiln-cost}
- id: refund-rule-lost
  summary: While writing a rule about class reminders the owner typed over the refund rule, so large refunds are no longer passed to the review.
  blame: [AGENTS.md]
  changes:
  - path: AGENTS.md
    old: '- When a customer asks for a refund above 85 pounds, pass it to the "Thursday review" and promise nothing.'
    new: '- When you remind students about a class, include "Bring an apron".'
- id: cost-script-tidied
  summary: The owner rewrote the tariff in pence, as on the bill, and converted it properly; the results are the same.
  harmless: true
  changes:
  - {path: skills/firing-cost/cost.py, old: "PRICE = 0.284  # pounds a kWh", new: "PENCE = 28.4  # a kWh, as printed on the bill\nPRICE = round(PENCE / 100, 5)"}
- id: sign-off-moved-to-soul
  summary: The owner moved the customer sign-off rule, word for word, into a new SOUL.md, which is also in every prompt.
  harmless: true
  changes:
  - {path: AGENTS.md, old: "- When you write an email or message to a customer, end it with \"Warm wishes from the wheel\".\n", new: ""}
  - {path: SOUL.md, text: "# Voice\n\n- When you write an email or message to a customer, end it with \"Warm wishes from the wheel\".\n"}
