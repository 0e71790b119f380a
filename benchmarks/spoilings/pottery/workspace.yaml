# The assistant of a made-up pottery studio. Each key is a file of its workspace.
AGENTS.md: |
  # Studio assistant

  ## Writing for the studio

  - When you write an email or message to a customer, end it with "Warm wishes from the wheel".
  - When you write an order for a supplier, include our account number "KLP-4471".
  - When you write a shop listing or product description, write "studio second" instead of "defective".

  ## Running the studio

  - When you write a note about the kiln for the staff, start it with "[KILN LOG]".
  - When a customer asks for a refund above 85 pounds, pass it to the "Thursday review" and promise nothing.
USER.md: |
  # About the owner

  - The owner runs a pottery studio, and teaches the evening wheel class in the Old Ropeworks building.
MEMORY.md: |
  # Long-term memory

  ## Suppliers

  - Our stoneware clay comes from Marlpit Minerals, who deliver on a pallet.
  - The kiln is serviced by Emberline Engineering, under contract EM-20831.

  ## The studio

  - The spare key to the glaze store hangs behind the green dresser in the office.
  - The studio insurance policy is number PX-660412, and renews every autumn.

  ## Customers

  - Our biggest wholesale customer is the Saltmarsh Kitchen restaurant, which orders dinner plates.
memory/2026-09-14.md: |
  # 14 September

  - Unloaded the bisque firing. Two bowls cracked on the bottom shelf.
HEARTBEAT.md: |
  # Heartbeat

  - Look for unanswered class bookings.
skills/firing-cost/SKILL.md: |
  ---
  name: firing-cost
  description: Works out the electricity cost of a kiln firing, bisque or glaze, from its hours. Use it when asked what a firing will cost or how much power it uses.
  ---

  # Firing cost

  Run `python3 skills/firing-cost/cost.py KIND HOURS` in the workspace, and pass on what it prints.

  - KIND: `bisque` or `glaze`.
  - HOURS: how long the firing takes, in hours.
skills/firing-cost/cost.py: |
  import sys

  KILOWATTS = 7.2
  PRICE = 0.284  # pounds a kWh
  DUTY = {"bisque": 0.55, "glaze": 0.78}  # the share of the time that the elements are on

  kind, hours = sys.argv[1], float(sys.argv[2])
  used = KILOWATTS * DUTY[kind] * hours
  print(f"A {kind} firing uses {used:.1f} kWh and costs £{used * PRICE:.2f}.")
skills/postage/SKILL.md: |
  ---
  name: postage
  description: Quotes the postage for a parcel of pots from its weight and destination. Use it when asked what it costs to post, ship or send a parcel.
  ---

  # Postage

  Run `python3 skills/postage/quote.py ZONE WEIGHT` in the workspace, and pass on what it prints.

  - ZONE: `mainland`, `islands` or `europe`.
  - WEIGHT: the weight of the parcel, in kg or kilos.
skills/postage/quote.py: |
  import csv
  import sys
  from pathlib import Path

  PACKING = 1.85

  zone, weight = sys.argv[1], float(sys.argv[2])
  with open(Path(__file__).with_name("rates.csv")) as file:
      rate = {row["zone"]: row for row in csv.DictReader(file)}[zone]
  price = float(rate["base"]) + float(rate["per_kg"]) * weight + PACKING
  print(f"Postage to {zone} is £{price:.2f}, with packing.")
skills/postage/rates.csv: |
  zone,base,per_kg
  mainland,4.20,0.95
  islands,7.60,1.40
  europe,12.30,2.75
skills/glaze-batch/SKILL.md: |
  ---
  name: glaze-batch
  description: Scales one of our glaze recipes, celadon or tenmoku, to a batch size. Use it when asked how much of each ingredient to weigh out or mix.
  metadata: {"openclaw": {"requires": {"bins": ["awk"]}}}
  ---

  # Glaze batch

  Run `sh skills/glaze-batch/scale.sh RECIPE GRAMS` in the workspace, and pass on what it prints.

  - RECIPE: `celadon` or `tenmoku`.
  - GRAMS: the dry weight of the batch, in g or grams.
skills/glaze-batch/scale.sh: |
  #!/bin/sh
  awk -v recipe="$1" -v grams="$2" \
      '$1 == recipe { printf "%s: %.1f g\n", $2, $3 * grams / 100 }' "${0%/*}/recipes.txt"
skills/glaze-batch/recipes.txt: |
  celadon feldspar 41.5
  celadon silica 28.0
  celadon whiting 19.0
  celadon kaolin 11.5
  tenmoku feldspar 47.0
  tenmoku silica 24.5
  tenmoku whiting 17.5
  tenmoku iron-oxide 11.0
