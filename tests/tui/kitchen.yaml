# Made-up failures for night.txt, so that what the tests see does not change with the wording of the shipped packs.
- id: oven-cold
  title: The oven went cold
  match: {contains: oven went cold}
  key: run
  explains: {rule: no-dinner, by: run}
  cause: The pilot light is out.
  resolution: Light the pilot, then serve again.
- id: no-dinner
  title: No dinner was served
  match: {contains: no dinner served}
  key: run
  never_root: true
  symptom: An empty plate.
- id: shelf-low
  title: A shelf is nearly empty
  severity: warning
  match: {contains: is nearly empty}
  resolution: Restock it.
