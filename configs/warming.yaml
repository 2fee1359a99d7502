# How fast can it warm before the community breaks? Four rates, and a heat wave on the way.
name: warming
seed: 1
replicates: 20

rounds: 600
record:
  burn_in: 100

climate:
  amplitude: 0.6
  # A small swing every 50 rounds, so that the trend and the heat wave stand out.
  period: 50
  events:
    - {round: 200, duration: 10, shift: 0.6}

# The trend is added every round: 0.002 has added 1.2 by the end, and the watering hole is dry beyond 1.
scenarios:
  steady: {}
  slow: {climate.trend: 0.0005}
  medium: {climate.trend: 0.001}
  fast: {climate.trend: 0.002}

# To add a measured record, download one (such as NASA's GISTEMP global means) and put this under `climate`:
#   series: {file: gistemp.csv, column: J-D, time: Year, scale: 0.5, rounds_per_row: 5}
