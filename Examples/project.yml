# XcodeGen makes Examples.xcodeproj from this.
name: Examples
options:
  bundleIdPrefix: org.example.ambit
  deploymentTarget:
    iOS: "17.0"
settings:
  SWIFT_VERSION: "6.0"
packages:
  Ambit:
    path: ..
targetTemplates:
  Example:
    type: application
    platform: iOS
    scheme: {}
    sources:
      - ${target_name}
    settings:
      INFOPLIST_FILE: ${target_name}/Info.plist
    dependencies:
      - package: Ambit
        product: AmbitUI
targets:
  Trail:
    templates: [Example]
  Prices:
    templates: [Example]
  Pins:
    templates: [Example]
  TrailCoreData:
    templates: [Example]
  PricesCoreData:
    templates: [Example]
  PinsArray:
    templates: [Example]
  Garden:
    templates: [Example]
  Listings:
    templates: [Example]
  # The tests that need no other program, for the simulator.
  StoryTests:
    type: bundle.unit-test
    platform: iOS
    sources:
      - path: ../Tests/StoryTests
        includes: [Support.swift, PinsStory.swift, PricesStory.swift, WalkStory.swift]
    settings:
      GENERATE_INFOPLIST_FILE: true
    dependencies:
      - package: Ambit
        product: AmbitUI
schemes:
  Stories:
    build:
      targets:
        Trail: all
        Prices: all
        Pins: all
        TrailCoreData: all
        PricesCoreData: all
        PinsArray: all
        Garden: all
        Listings: all
        StoryTests: [test]
    test:
      targets: [StoryTests]
