export const LEISURE_DOMAINS = {
  conferences: `
ConferenceProgram SummitSchedule SymposiumAgenda
  text title Open Data Forum, Applied Robotics Days, Coastal Cities Summit; url website; flag is_streamed
  tags topics security design policy research tooling; email organiser_email; counts tickets_sold 300 student regular vip
  many sessions Session; many speakers Speaker; one venue Venue
  dates opening_day closing_day 5; slots sessions starts_at ends_at; links sessions speaker_name speakers
  within registered capacity 1200; pointer speakers keynote_speaker; unique sessions
Session Talk
  code session_code SES; text headline Lessons from a rewrite, Measuring what matters, Ask the maintainers
  enum session_format lecture workshop panel lightning; flag is_recorded; within seats_booked seat_limit 150
Speaker Presenter
  person name; text affiliation Northfield University, Meridian Labs, Independent; url profile_url; reach email phone
Venue ConferenceCentre
  text name Granary Hall, Riverside Pavilion, The Old Exchange; point coordinates; flag step_free; one address Address`,

  hotels: `
HotelReservation GroupBooking ResortStay
  code confirmation_code RSV; enum meal_plan room_only breakfast half_board all_inclusive; time expected_arrival
  luhn loyalty_number 11; tags requests late_checkout cot quiet_room airport_transfer; iso currency currencies
  many rooms BookedRoom; many guests Guest; union guarantee CardPayment BankTransfer Voucher
  dates check_in check_out 14; total rooms room_charge 1500 total_charge; links guests room_ref rooms
  sole guests is_lead_guest; unique rooms; when status held,confirmed,cancelled cancelled_on
BookedRoom RoomAllocation
  code room_ref RM; enum room_type single double twin suite; int floor 0 18; flag has_balcony; within occupants beds 4
Guest HotelGuest
  person name; iso nationality countries; int age 0 100; one home_address Address; reach email mobile`,

  flights: `
FlightItinerary AirBooking TravelItinerary
  code booking_reference PNR; enum cabin_class economy premium business first; flag is_refundable; moment ticketed_at
  iso fare_currency currencies; url manage_url; int loyalty_miles 0 20000
  many segments FlightSegment; many passengers Passenger; union payment CardPayment Voucher; one emergency_contact Contact
  sum total_fare 1800 base_fare airport_taxes seat_fees; sequence segments segment_number; unique passengers
  budget passengers baggage_kg 32 baggage_allowance_kg; dates outbound_date return_date 28; pointer passengers booked_by
FlightSegment FlightLeg
  code flight_number NX; text route LIS-AMS, AMS-NBO, NBO-DXB; enum aircraft_type a320 a350 b737 b787 e190
  flag is_codeshare; moments departure arrival
Passenger Traveller
  person name; code passport_number P; enum seat_preference window aisle middle; iso citizenship countries
  dates passport_issued passport_expires 1800`,

  cooking: `
Recipe KitchenRecipe MenuRecipe
  text title Smoky Lentil Stew, Lemon Barley Risotto, Miso Glazed Aubergine; int servings 1 12; url photo_url
  enum course starter main side dessert; tags allergens gluten dairy nuts soy sesame; step oven_celsius 10 250
  many ingredients Ingredient; many steps PreparationStep; one nutrition Nutrition
  within active_minutes total_minutes 120; sequence steps step_number; unique ingredients
  links steps main_ingredient ingredients; total ingredients cost 12 batch_cost
Ingredient RecipeIngredient
  text name Red lentils, Shallots, Olive oil, Pearl barley; float amount 0 500; enum measuring_unit g ml tsp tbsp piece
  flag is_optional; when availability stocked,seasonal,unavailable substitute Split peas, Spring onions
PreparationStep Instruction
  text action Rinse and drain, Soften over low heat, Simmer until thick; step timer_seconds 30 900
  enum heat_level off low medium high; tags equipment saucepan whisk sieve blender
Nutrition NutritionFacts
  int calories 50 900; float fibre_g 0 30; int sodium_mg 0 1500; shares energy_split protein carbohydrate fat`,

  sports: `
Tournament LeagueSeason CupCompetition
  text name Harbour Cup, Spring Invitational, County Shield; enum bracket_format knockout round_robin swiss ladder
  money entry_fee 300; url rules_url; int points_for_win 2 4; flag allows_draws
  many teams Team; many fixtures Fixture; one director Contact
  dates first_round final_round 90; unique teams; links fixtures home_team teams; slots fixtures kick_off full_time
  shares prize_split winner runner_up third fair_play; sequence teams seeding; pointer teams defending_champion
Team Club
  text name Eastport Rovers, Millbrook United, Ashby Falcons, Kestrel Town; person coach; iso country countries
  many players Player; within wins games_played 30; sole players is_captain; unique players
Player SquadMember
  person name; int shirt_number 1 50; enum playing_position keeper defender midfielder forward; flag is_injured
Fixture Match
  code match_id M; person referee; int pitch_number 1 8; when status scheduled,played,postponed rescheduled_for`,

  music: `
AlbumRelease RecordRelease MusicRelease
  text title Paper Lanterns, Low Tide Radio, Northern Static; ean barcode; enum genre folk jazz ambient soul techno
  tags formats vinyl cd cassette streaming; url artwork_url; flag is_remastered; code catalogue_number CAT
  many tracks Track; many contributors Contributor; one label RecordLabel
  dates preorder_date release_date 60; sequence tracks track_number; weights contributors royalty_percent
  pointer tracks lead_single; budget tracks duration_seconds 420 max_runtime_seconds; links tracks writer contributors
Track Recording
  text title First Light, Salt Road, Slow Orbit, Embers; int tempo_bpm 60 180; code recording_code REC; flag is_explicit
  when origin original,live,cover original_artist The Tin Herons, Mara Vell
Contributor RightsHolder
  person name; enum credit_role composer lyricist producer performer; ref society_id; reach email phone
RecordLabel Imprint
  text name Driftwood Records, Blue Attic, Ninth Floor; iso territory countries; url website; one office Address`,

  libraries: `
LibraryAccount PatronRecord BorrowerAccount
  luhn card_number 14; person patron_name; enum membership_type child adult senior institutional; flag wants_reminders
  text home_branch Central, Westfield, Canal Street; limit hold_limit 20 unlimited; tags interests history poetry crime travel
  many loans BookLoan; many holds HoldRequest; one address Address
  dates joined_on expires_on 730; total loans fine 15 outstanding_fines; unique loans; sequence holds priority
  reach email phone; when standing good,warned,suspended suspension_reason Unpaid fines, Lost items
BookLoan Checkout
  code copy_id CPY; ean isbn 978; enum media_type hardback paperback audiobook large_print; one book Book
  dates borrowed_on due_on 28; within renewals_used renewals_allowed 5
Book CatalogueEntry
  text title The Salt Orchard, A Map of Small Rivers, Winter Arithmetic; person author; int page_count 20 900
HoldRequest Reservation
  ean isbn 978; moment requested_at; enum pickup_point desk locker mobile_library; flag accepts_any_edition`,

  games: `
GameCharacter HeroSheet PlayerProfile
  text name Thessaly, Brannoc, Ysolde; enum character_class ranger cleric rogue bard paladin; int level 1 60
  counts attributes 18 strength agility wisdom charisma; tags languages common elvish dwarvish draconic; uuid player_id
  many inventory InventoryItem; many quests Quest; union signature_move Spell MeleeAttack Summon
  within hit_points max_hit_points 300; budget inventory weight 25 carry_capacity; pointer inventory equipped_item
  unique inventory; shares skill_focus combat stealth crafting lore; sole quests is_tracked
InventoryItem Gear
  text name Ash longbow, Iron buckler, Moonlit dagger, Oak staff; enum rarity common rare epic legendary
  step gold_value 5 2000; flag is_soulbound; within durability max_durability 100
Quest Mission
  code quest_id Q; step experience_reward 50 5000; int party_size 1 6; within objectives_done objectives_total 8
Spell: enum magic_school fire frost shadow nature; int mana_cost 1 90; float cast_seconds 0 6
MeleeAttack: int damage 1 120; float critical_chance 0 1; flag is_two_handed
Summon: text creature Dire wolf, Stone golem, Marsh wisp; int duration_turns 1 10; limit max_active 4 unlimited`,
};
