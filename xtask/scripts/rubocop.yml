AllCops:
  NewCops: disable
  SuggestExtensions: false
  TargetRubyVersion: 2.6

# No other language of the project has a limit on the size of a function.
Metrics:
  Enabled: false
