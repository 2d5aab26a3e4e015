# A local Minari dataset, whose folder is data.path
path: null
period: null
discrete: null
actions: null
intervals: true
