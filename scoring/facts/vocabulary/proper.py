"""What tells a name or a place where capitals alone do not."""

from scoring.facts.vocabulary import grouped, listed

TITLES = listed("""
    mr mrs ms miss mx dr doctor prof professor sir dame lord lady rev captain capt sergeant officer
    nurse president prime minister senator governor mayor judge chancellor secretary director chief
    executive king queen prince princess chef coach inspector detective herr frau mme madame
    monsieur senor senora uncle aunt daughter son councillor manager patient client customer
""")
PARTICLES = listed("of de del della da di du van von der den la le al el bin ibn &")
GIVEN = listed("""
    aaron adam ahmed aisha alan alex alexander ali alice amara amelia amir amy ana andrea andrew
    anna anne anthony antonio arjun barbara ben benjamin beth bob brian carla carlos carol catherine
    charles charlie charlotte chen chloe chris claire clara dan dana daniel dave david diana diego
    dmitri edward elena eli elizabeth ella emily emma eric erik ethan eva fatima felix fiona
    francesca frank gabriel george grace greg hana hannah hans harry hassan helen henry hiroshi hugo
    ian ines ingrid isabel ivan jack jacob jake james jan jane janet jason jean jennifer jenny
    jessica jim joe john jonas jorge jose joseph josh juan julia julie karen kate kenji kevin kim
    kofi lars laura lee lena leo liam lily linda lisa liu luca lucas lucy luis luke marco marcus
    margaret maria marie mark marta martin mary matt matthew maya mei mia michael miguel mike
    mohammed muhammad nadia nancy natalia nick nina noah nora olga oliver olivia omar oscar pablo
    patricia paul paula pedro peter pierre priya rachel rahul raj ravi rebecca richard robert rosa
    ruth ryan sam samuel sandra sara sarah sean simon sofia sophia sophie stephen steve susan sven
    thomas tim tom tomas tony victor wang wei william yuki yusuf zara zoe
""")
# A place first, then its other names and its adjective.
SAME_PLACE = grouped("""
    uk britain british unitedkingdom greatbritain, usa us america american unitedstates, england
    english, wales welsh, scotland scottish, ireland irish, france french, germany german, spain
    spanish, italy italian, portugal portuguese, netherlands holland dutch, belgium belgian,
    switzerland swiss, austria austrian, sweden swedish, norway norwegian, denmark danish, finland
    finnish, poland polish, greece greek, turkey turkiye turkish, russia russian, ukraine ukrainian,
    china chinese, japan japanese, korea korean, india indian, pakistan pakistani, israel israeli,
    palestine palestinian, iran iranian, iraq iraqi, egypt egyptian, kenya kenyan, nigeria nigerian,
    canada canadian, mexico mexican, brazil brazilian, australia australian, europe european, africa
    african, asia asian, thailand thai, vietnam vietnamese, munich munchen, cologne koln, vienna
    wien, zurich zuerich, lisbon lisboa, rome roma, milan milano, kyiv kiev, prague praha, geneva
    geneve, newyork nyc newyorkcity
""")
PLACES = frozenset(SAME_PLACE.values()) | listed("""
    amsterdam argentina athens atlanta auckland austin bangkok barcelona basel beijing belfast
    bergen berlin bern birmingham bogota bordeaux boston bristol brussels budapest cairo california
    cambridge cardiff chicago chile colombia copenhagen dallas delhi denver dubai dublin edinburgh
    ethiopia florida frankfurt gaza ghana glasgow hamburg helsinki hongkong houston hungary
    indonesia istanbul jakarta jerusalem krakow kyoto lagos leeds lima liverpool london losangeles
    lyon madrid malmo manchester marseille melbourne miami montreal morocco moscow mumbai nairobi
    naples osaka oslo ottawa oxford paris peru porto romania rotterdam sanfrancisco saopaulo seattle
    seoul seville shanghai singapore stockholm sydney syria taiwan texas tokyo toronto valencia
    vancouver warsaw washington
""")
SITES = listed("""
    airport annex archive arena auditorium avenue bakery barn basement bay beach boulevard bridge
    building cabin cafe cafeteria campsite campus canteen castle cathedral cellar center centre
    chapel church city clinic college county courtyard depot district dock entrance factory farm
    forest gallery garage garden gate greenhouse gym gymnasium hall hangar harbor harbour hospital
    hostel hotel house inn island kitchen lab laboratory lake lane library lobby lodge lounge mall
    marina meadow mill mountain museum office orchard park pavilion pharmacy pier plaza port quay
    restaurant river road room school shed square stadium station street studio terminal theater
    theatre tower university valley village ward warehouse wharf wing workshop yard
""")
# They qualify a name, and do not tell it from another.
GENERIC = (TITLES | SITES | PARTICLES) | listed("""
    north south east west central upper lower st saint inc ltd llc gmbh plc co corp corporation
    company group bank council department institute national international united royal jr sr
""")
