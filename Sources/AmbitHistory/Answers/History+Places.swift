import AmbitIndex
import AmbitStore
import Foundation

extension History {
    /// The places with a stay in the query's period and area, the one with the most time first.
    ///
    /// Each word of `search` must start a word of a place's name or town, whatever the case and accents.
    package func places(matching search: String = "") throws -> [VisitedPlace] {
        var describer = try placeDescriber()
        return try places(matching: search, by: &describer)
    }

    func places(matching search: String, by describer: inout PlaceDescriber) throws -> [VisitedPlace] {
        let (entry, words) = (try areaEntries(), Words.typed(search))
        var found: [VisitedPlace] = []
        for place in describer.index.places.indices {
            guard let described = try describe(place, by: &describer, where: { entry == nil || entry?($0) != nil })
            else { continue }
            let own =
                words.isEmpty
                ? [] : Words.typed([described.name, described.town].compactMap { $0 }.joined(separator: " "))
            if words.allSatisfy({ word in own.contains { $0.starts(with: word) } }) { found.append(described) }
        }
        return found.indices.sorted { (found[$1].duration, $0) < (found[$0].duration, $1) }.map { found[$0] }
    }

    /// A place, with its stays in the query's period, the latest first. The place is nil if it has none then.
    package func visits(toPlace id: String) throws -> (place: VisitedPlace?, visits: [HistoryVisit]) {
        var describer = try placeDescriber()
        let place = try existingPlace(id, in: describer.index)
        let stays = describer.index.places[place].stays.reversed().filter { !period.days(of: episodes[$0]).isEmpty }
        return try (describe(place, by: &describer) { _ in true }, stays.map { try visit(ofStay: $0, by: &describer) })
    }

    /// Each time that the history was in the query's area, the latest first. Without an area, they are its stays.
    package func visits() throws -> [HistoryVisit] {
        let (entry, episodes) = (try areaEntries(), episodes)
        var (describer, visits) = (try placeDescriber(), [HistoryVisit]())
        // The last episode that was in the area, when it was, and the length of the visit's longest stay.
        var latest = (index: -2, time: -Double.infinity, longest: 0.0)
        for index in period.indices(in: episodes) where hasChosenMode(episodes[index]) {
            let episode = episodes[index]
            guard let time = entry.map({ $0(index) }) ?? (episode.kind == .stay ? episode.start.time : nil) else {
                continue
            }
            let clock = time < episode.end.time ? episode.startClock : episode.endClock
            let moment = LocationTimeline.Moment(date: Date(timeIntervalSince1970: time), utcOffset: Int(clock))
            guard
                episode.kind == .stay ? !period.days(of: episode).isEmpty : period.contains(time, on: moment.day.number)
            else { continue }
            // A visit goes on while one episode after another is in the area, unless nothing is known in between.
            let follows =
                index == latest.index + 1 && !episode.followsBreak
                && (episodes[index - 1].kind == .stay || time - latest.time <= 900)
            if entry == nil || !follows && time - latest.time > 300 {
                visits.append(HistoryVisit(start: moment, end: moment, mode: episode.mode))
                latest.longest = 0
            }
            (latest.index, latest.time) = (index, episode.kind == .stay ? episode.end.time : time)
            visits[visits.count - 1].end = episode.kind == .stay ? episode.endMoment : moment
            guard episode.kind == .stay, episode.seconds > latest.longest else { continue }
            let (stay, last) = (try visit(ofStay: index, by: &describer), visits.count - 1)
            (visits[last].place, visits[last].name, visits[last].mode, latest.longest) = (
                stay.place, stay.name, nil, episode.seconds
            )
        }
        return visits.reversed()
    }

    func existingPlace(_ id: String, in index: PlaceIndex) throws -> Int {
        guard let place = index.place(withID: id, in: episodes) else {
            let owner = person.map { " in the history of \($0.quoted)" } ?? ""
            throw AmbitError(
                .notFound, about: id, "There is no place \(id.quoted)\(owner); expected the id of a visited place.")
        }
        return place
    }

    private func visit(ofStay index: Int, by describer: inout PlaceDescriber) throws -> HistoryVisit {
        let (stay, place) = (episodes[index], describer.index.place(ofStay: index))
        return HistoryVisit(
            start: stay.startMoment, end: stay.endMoment, place: describer.index.places[place].id,
            name: try describer.name(of: place, on: stay.startDay))
    }

    /// Nil if none of its stays counts.
    private func describe(_ number: Int, by describer: inout PlaceDescriber, where counts: (_ stay: Int) -> Bool) throws
        -> VisitedPlace?
    {
        let (place, episodes) = (describer.index.places[number], episodes)
        let stays = place.stays.filter { !period.days(of: episodes[$0]).isEmpty && counts($0) }
        guard let first = stays.first, let last = stays.last else { return nil }
        return VisitedPlace(
            id: place.id, name: try describer.name(of: number), town: try describer.town(of: number)?.name,
            coordinate: place.point.coordinate, visits: stays.count,
            duration: stays.reduce(0) { $0 + period.seconds(of: episodes[$1]) }, first: episodes[first].startMoment,
            last: episodes[last].endMoment,
            isNew: period.contains(episodes[place.stays[0]].start.time, on: episodes[place.stays[0]].startDay),
            tenures: (describer.labels.tenures[number] ?? []).sorted { $0.days.lowerBound < $1.days.lowerBound })
    }
}
