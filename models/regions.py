"""Writes the countries and regions that are kept in each of the six languages: python -m models.regions

The countries' names come from Unicode's CLDR, through Babel (`pip install --group recipes`). A region that shares its
name with a city is left out.
"""

from pathlib import Path

from babel import Locale

LISTS = Path(__file__).parents[1] / "anonymizer" / "data" / "lists"
# Cities, and groups that are no place.
_LEFT_OUT = set("EA EU EZ GI HK MC MO QO UN XA XB ZZ".split())
_REGIONS = {
    "de": """Baden-Württemberg, Bayern, Brandenburg, Hessen, Mecklenburg-Vorpommern, Niedersachsen, NRW,
        Nordrhein-Westfalen, Rheinland-Pfalz, Saarland, Sachsen, Sachsen-Anhalt, Schleswig-Holstein, Thüringen,
        Burgenland, Kärnten, Niederösterreich, Oberösterreich, Steiermark, Tirol, Vorarlberg, Südtirol, Aargau,
        Graubünden, Tessin, Thurgau, Waadt, Wallis, USA, BRD, DDR, Großbritannien, England, Schottland, Holland""",
    "es": """Andalucía, Aragón, Asturias, Baleares, Islas Baleares, Canarias, Islas Canarias, Cantabria, Cataluña,
        Castilla-La Mancha, Castilla y León, Comunidad de Madrid, Comunidad Valenciana, Extremadura, Galicia, La Rioja,
        Navarra, País Vasco, Euskadi, Región de Murcia, Baja California, Chiapas, Coahuila, Jalisco, Michoacán,
        Nuevo León, Quintana Roo, Sinaloa, Sonora, Tamaulipas, Yucatán, Antioquia, Cundinamarca, Patagonia, EE. UU.,
        EEUU, Inglaterra, Escocia, Holanda, Latinoamérica""",
    "fr": """Auvergne-Rhône-Alpes, Bourgogne-Franche-Comté, Bretagne, Centre-Val de Loire, Corse, Grand Est,
        Hauts-de-France, Île-de-France, Normandie, Nouvelle-Aquitaine, Occitanie, Pays de la Loire, PACA, Provence,
        Provence-Alpes-Côte d'Azur, Alsace, Aquitaine, Auvergne, Bourgogne, Picardie, Wallonie, Flandre, Valais, Vaud,
        Ontario, Nouveau-Brunswick, Colombie-Britannique, Angleterre, Écosse, Grande-Bretagne, Hollande""",
    "it": """Abruzzo, Basilicata, Calabria, Campania, Emilia-Romagna, Friuli-Venezia Giulia, Friuli, Lazio, Liguria,
        Lombardia, Marche, Molise, Piemonte, Puglia, Sardegna, Sicilia, Toscana, Trentino, Trentino-Alto Adige,
        Alto Adige, Umbria, Valle d'Aosta, Veneto, Ticino, Grigioni, Inghilterra, Scozia, Gran Bretagna, Olanda""",
    "nl": """Drenthe, Flevoland, Friesland, Gelderland, Limburg, Noord-Brabant, Brabant, Noord-Holland, Overijssel,
        Zeeland, Zuid-Holland, Holland, Vlaanderen, Oost-Vlaanderen, West-Vlaanderen, Vlaams-Brabant, Waals-Brabant,
        Henegouwen, Wallonië, Engeland, Schotland, Groot-Brittannië, VS""",
    "pt": """Acre, Alagoas, Amapá, Amazonas, Bahia, Ceará, Distrito Federal, Espírito Santo, Goiás, Maranhão,
        Mato Grosso, Mato Grosso do Sul, Minas Gerais, Pará, Paraíba, Paraná, Pernambuco, Piauí, Rio Grande do Norte,
        Rio Grande do Sul, Rondônia, Roraima, Santa Catarina, Sergipe, Tocantins, Açores, Alentejo, Algarve, Madeira,
        Minho, EUA, Inglaterra, Escócia, Holanda""",
}


def main() -> None:
    for code, regions in _REGIONS.items():
        names = {name.strip() for name in regions.split(",")}
        for locale in (code, "pt_PT") if code == "pt" else (code,):
            territories = Locale.parse(locale).territories
            names |= {name for key, name in territories.items() if key not in _LEFT_OUT | {"001"}}
        # Spain's Granada is a city.
        names -= {"Granada"}
        (LISTS / f"regions_{code}.txt").write_text("".join(f"{name}\n" for name in sorted(names)), "utf-8")


if __name__ == "__main__":
    main()
