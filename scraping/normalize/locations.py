from scraping.contract.vocabulary import Location
from scraping.normalize.posting import Place
from scraping.normalize.text import clean_line


def stated_locations(places: list[Place]) -> list[Location]:
    locations: list[Location] = []
    for place in places:
        city, region, country = map(clean_line, (place.city, place.region, place.country))
        name = clean_line(place.name) or ", ".join(filter(None, (city, region, country)))
        if not name or any(name == known["name"] for known in locations):
            continue
        location: Location = {"name": name[:1000]}
        if city:
            location["city"] = city
        if region:
            location["region"] = region
        if len(country) == 2 and country.isascii() and country.isalpha():
            location["country"] = country.upper()
        locations.append(location)
    return locations
