import AmbitFormats
import AmbitHistory
import AmbitServer
import AmbitStore
import Foundation

extension Command {
    private static let person = Option("person", "NAME", help: "This person, vehicle or device (default: the first)")

    private static let historyOptions = [
        Option("from", "TIME", help: "The first day, which is a local day, or an instant"),
        Option("to", "TIME", help: "The day after the last, or an instant"),
        Option("year", "YEAR", help: "The days of this year"), person,
        Option("layer", "NAME", help: "Only this track; repeat it for several"),
        Option("near", "LON,LAT", help: "Only what came here, passing through included"),
        Option("radius", "METRES", help: "How near that is (default: 100)"),
        Option("area", "LON,LAT,…", help: "Only what came into the polygon with these corners"), .json,
    ]

    private static let box = Option("bbox", "W,S,E,N", help: "Only what came into this box, in degrees")
    private static let mode = Option(
        "mode", "MODE", help: "Only travel by walk, run, cycle, vehicle or flight; repeat it for several")
    private static let listLimit = Option("limit", "N", help: "The most to list (default: 50, or all in JSON)")

    static let timeline = Command(
        name: "timeline", summary: "List the stays, trips and distance of each day", operands: "STORE",
        operandCount: 1...1, options: [box, mode] + historyOptions,
        examples: [
            "ambit timeline history.ambit --from 2024-03-09 --to 2024-03-10",
            "ambit timeline history.ambit --near 2.2945,48.8584 --radius 300", "ambit timeline history.ambit --json",
        ]
    ) { arguments in
        let timeline = try arguments.history().timeline(in: arguments.existingStore())
        return arguments.show(timeline, of: timeline.person, as: TimelineText(timeline: timeline).text)
    }

    static let places = Command(
        name: "places", summary: "List the places of a location history, with their visits and time", operands: "STORE",
        operandCount: 1...1,
        options: [Option("search", "WORDS", help: "Only places with these in their name or town"), listLimit, box]
            + historyOptions,
        examples: ["ambit places history.ambit --year 2024", "ambit places history.ambit --search lisbon --json"]
    ) { arguments in
        let request = try arguments.history(alsoTaking: ["search", "limit"])
        let places = try request.places(in: arguments.existingStore())
        return arguments.show(places, of: places.person, as: HistoryText.places(places.all, limit: request.limit ?? 50))
    }

    static let visits = Command(
        name: "visits", summary: "List each time at a place, or near a point, the latest first", operands: "STORE",
        operandCount: 1...1,
        options: [Option("place", "ID", help: "The stays at this one of ambit places"), listLimit, box, mode]
            + historyOptions,
        examples: [
            "ambit visits history.ambit --near 2.2945,48.8584", "ambit visits history.ambit --place p1k3v9q0c2m",
        ]
    ) { arguments in
        let request = try arguments.history(alsoTaking: ["place", "limit"])
        let visits = try request.visits(to: arguments["place"], in: arguments.existingStore())
        return arguments.show(visits, of: visits.person, as: HistoryText.visits(visits.all, limit: request.limit ?? 50))
    }

    static let review = Command(
        name: "review", summary: "Sum up a year or any period: distances, countries, towns, places and nights away",
        operands: "STORE", operandCount: 1...1,
        options: [Option("csv", help: "Print only the days per country, as CSV"), box, mode] + historyOptions,
        examples: ["ambit review history.ambit --year 2024", "ambit review history.ambit --year 2024 --csv > days.csv"]
    ) { arguments in
        guard !arguments.has("csv") || !arguments.has("json") else {
            throw AmbitError.wrongCall("Choose --csv or --json.")
        }
        let review = try arguments.history(alsoTaking: ["csv"]).review(in: arguments.existingStore())
        guard arguments.has("csv") else {
            return arguments.show(review, of: review.person, as: HistoryText.review(review))
        }
        Output.result(bytes: Array(review.countriesCSV.utf8))
        if let note = HistoryText.daysWithoutCountry(in: review) { Output.remark("warning: \(note)") }
        return 0
    }

    static let heat = Command(
        name: "heat", summary: "Give a heat map of the time spent, or of how often each road was taken",
        operands: "STORE",
        operandCount: 1...1,
        options: [
            Option("weight", "time|passages", help: "What a cell's value is (default: time)"),
            Option("bbox", "W,S,E,N", help: "The map's box, in degrees (default: the world)"),
            Option("zoom", "LEVEL", help: "The map's zoom (default: the box fits 1280 by 800 points)"),
            Option("cell", "POINTS", help: "About how wide a cell is (default: 4)"), mode,
        ] + historyOptions,
        examples: ["ambit heat history.ambit --bbox 2.2,48.8,2.5,48.9 --weight passages --mode cycle --json"]
    ) { arguments in
        let map = try arguments.history(alsoTaking: ["weight", "zoom", "cell"]).heatMap(in: arguments.existingStore())
        return arguments.show(
            map, as: HistoryText.hottestCells(of: map, isTime: arguments["weight"] ?? "time" == "time"))
    }

    static let people = Command(
        name: "people", summary: "List the people and vehicles of a store, with their devices", operands: "STORE",
        operandCount: 1...1, options: [.json], examples: ["ambit people family.ambit"]
    ) { arguments in
        let people = try arguments.existingStore().read { try $0.people() }
        return arguments.show(Listing("people", people), as: HistoryText.people(people))
    }

    static let correct = Command(
        name: "correct", summary: "Correct the places, stays, modes, fixes or people of a location history",
        details: """
            A correction holds whatever is imported later. The actions, and the options that they need, are:
              rename --place --name     merge --place --into       split --place [--at]
              add-stay --from --to --at merge-stays --from --to    reassign-stay --time --place
              delete-stay --time        set-mode --from --to --mode
              move-fix --id --at        delete-fix --id            assign --layer [--device] --name
              list                      remove --id
            """, operands: "STORE ACTION", operandCount: 2...2,
        options: [
            Option("place", "ID", help: "One of ambit places"), Option("into", "ID", help: "The place that remains"),
            Option("name", "TEXT", help: "The name of the place or the person; an empty one takes it away"),
            Option("at", "LON,LAT", help: "A position"), Option("time", "TIME", help: "Any instant of the stay"),
            Option("from", "TIME", help: "The start, with its offset from UTC"), Option("to", "TIME", help: "The end"),
            Option("mode", "walk|run|cycle|vehicle|flight", help: "How the travel was made"),
            Option("id", "ID", help: "The fix, or the number of the correction"),
            Option("layer", "NAME", help: "The device's track"),
            Option("device", "NAME", help: "The device, if its fixes name one"), person, .json,
        ],
        examples: [
            "ambit correct history.ambit rename --place p1k3v9q0c2m --name Allotment",
            "ambit correct history.ambit delete-stay --time 2024-03-09T08:20:00+01:00",
            "ambit correct family.ambit assign --layer tracks --device obd --name Van",
        ]
    ) { arguments in
        guard arguments.operands[1] != "list" else {
            let saved = try arguments.existingStore().read { try $0.savedCorrections() }
            let text = saved.isEmpty ? "No corrections." : Table(saved.map { [String($0.id), $0.description] }).text
            return arguments.show(Listing("corrections", saved), as: text)
        }
        let request = try CorrectionRequest(arguments.operands[1], arguments.options(but: "json"), prefix: "--")
        let place = try request.perform(in: arguments.existingStore())
        if arguments.has("json") {
            Output.result(object: ["place": place])
        } else {
            Output.result("Corrected." + (place.map { " The place is \($0)." } ?? ""))
        }
        return 0
    }

    static let zones = Command(
        name: "zones", summary: "List, add or remove the private zones, which every export leaves out",
        operands: "STORE",
        operandCount: 1...1,
        options: [
            Option("add", "NAME", help: "Add a zone, at --place or --center"),
            Option("place", "ID", help: "Hide this one of ambit places, in a zone whose middle does not give it away"),
            Option("center", "LON,LAT", help: "Hide exactly the circle around this point"),
            Option("radius", "METRES", help: "How far around it to hide (default: 200)"), person,
            Option("remove", "NAME", help: "Remove a zone"), .json,
        ],
        examples: [
            "ambit zones history.ambit --add Home --center 2.3522,48.8566 --radius 300", "ambit zones history.ambit",
        ]
    ) { arguments in
        let (store, details) = (try arguments.existingStore(), arguments.options(but: "json", "add", "remove"))
        guard arguments.has("add") || details.isEmpty else {
            throw AmbitError.wrongCall("--\(details[0].name) goes with --add NAME.")
        }
        if let name = arguments["add"] {
            let zone = try ZoneRequest(details, prefix: "--").addZone(named: name, to: store)
            let count = try store.read { snapshot in
                let plan = Plan(in: snapshot)
                return try plan.count(in: plan.select(Query<Record>(where: Filter(within: zone.region)))).get()
            }
            Output.remark(
                count > 0
                    ? "The zone hides \(count.counting("record"))."
                    : "warning: No record is in the zone. --center starts with the longitude.")
        }
        if let name = arguments["remove"] { try store.editNow { try $0.removePrivateZone(named: name) } }
        let zones = try store.read { try $0.privateZones() }
        return arguments.show(Listing("zones", zones), as: HistoryText.zones(zones))
    }
}

extension Arguments {
    fileprivate func options(but names: String...) -> [(name: String, value: String)] {
        options.filter { !names.contains($0.name) }
    }

    fileprivate func history(alsoTaking extras: [String] = []) throws -> HistoryRequest {
        try HistoryRequest(options(but: "json"), prefix: "--", alsoTaking: extras)
    }

    /// Prints an answer, and returns the exit status. `person` is whose it is, if the store has several.
    fileprivate func show(_ json: some JSONValue, of person: String? = nil, as text: @autoclosure () -> String) -> Int32
    {
        if has("json") { Output.result(json: json) } else { Output.result(text()) }
        if let person, !has("person") {
            Output.remark(
                "This is the history of \(person.quoted). ambit people lists the others, and --person chooses one.")
        }
        return 0
    }
}
