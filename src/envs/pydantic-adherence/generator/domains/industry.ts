export const INDUSTRY_DOMAINS = {
  deployments: `
ServiceDeployment ReleaseManifest RolloutPlan
  text service_name checkout-api, search-indexer, image-resizer; version release_version; url repository_url
  enum target_environment dev staging canary production; flag auto_rollback; email on_call; uuid pipeline_id
  many containers Container; many routes TrafficRoute; union health_check HttpProbe TcpProbe CommandProbe
  within min_replicas max_replicas 40; budget containers memory_mb 2048 memory_quota_mb; unique containers
  weights routes traffic_percent; links routes container_name containers; moments window_opens window_closes
Container Workload
  text name web, worker, metrics-agent, proxy; version image_tag; enum restart_policy always on_failure never
  int port 1024 9000; tags capabilities net_bind chown sys_time; within cpu_request cpu_limit 4000
TrafficRoute IngressRule
  text path /api, /static, /admin; int timeout_seconds 1 120; tags methods get post put delete; limit rate_limit 900 none
HttpProbe: url endpoint; step interval_seconds 5 60; int failure_threshold 1 10
TcpProbe: int port 1024 9000; float timeout_seconds 0 10; flag uses_tls
CommandProbe: text command pg_isready, redis-cli ping, ./healthcheck; int retries 0 5; flag runs_as_root`,

  sensors: `
SensorNetwork TelemetryGateway MonitoringStation
  uuid gateway_id; version firmware; point location; enum uplink_type lora wifi cellular ethernet; moment last_contact
  step report_interval_seconds 15 900; int battery_percent 0 100
  many sensors Sensor; many alerts AlertRule; union notify_via WebhookChannel EmailChannel SmsChannel
  unique sensors; links alerts sensor_id sensors; budget sensors draw_milliwatts 250 power_budget_milliwatts
  times quiet_from quiet_until; within packets_lost packets_sent 5000; dates installed_on service_due 365
Sensor Probe
  code sensor_id SNS; enum measured_quantity temperature humidity pressure co2 noise; float last_reading 0 100
  float offset -5 5; flag is_outdoor; dates calibrated_on calibration_expires 180
AlertRule Alarm
  text label Too warm, Signal lost, Sudden spike; enum severity info warning major critical; int cooldown_minutes 1 120
  within warning_level critical_level 90
WebhookChannel: url target_url; int max_retries 0 8; flag signs_payload
EmailChannel: email recipient; flag sends_digest; text subject_prefix Station alert, Field report, Urgent
SmsChannel: phone number; limit daily_cap 50 unlimited; iso country countries`,

  manufacturing: `
WorkOrder ProductionOrder BuildOrder
  code order_number WO; text product Gearbox housing, Hinge assembly, Pump impeller; step batch_size 25 1000
  enum priority_level low normal high rush; version drawing_revision; person supervisor; flag needs_certificate
  many components Component; many operations Operation; one inspection Inspection
  dates released_on due_on 40; within units_scrapped units_started 800; sequence operations operation_number
  slots operations start_time end_time; total components material_cost 900 total_material_cost
  links operations consumes_part components
Component BomLine
  code part_number PN; enum material steel aluminium brass nylon rubber; size stock_size_mm 3 400; float mass_kg 0 40
  within quantity_issued quantity_required 200
Operation RoutingStep
  text work_centre Lathe 2, Paint booth, Press line; enum process_type milling welding coating assembly
  step setup_minutes 5 90; person operator
Inspection QualityCheck
  person inspector; float tolerance_mm 0 2; counts defects 9 burr scratch porosity warp
  when outcome accepted,reworked,rejected rejection_note Bore out of tolerance, Surface cracks`,

  energy: `
EnergyContract SupplyAgreement PowerTariff
  luhn meter_number 12; enum customer_type household business industrial municipal; money standing_charge 40
  flag exports_to_grid; int annual_usage_kwh 500 20000; iso currency currencies; url terms_url
  many rate_periods RatePeriod; many readings MeterReading; one supply_address Address; union billing BankTransfer CardPayment
  shares fuel_mix wind solar hydro gas nuclear; dates supply_start supply_end 730; slots rate_periods from_time to_time
  within peak_demand_kw connection_kw 150; unique readings; pointer rate_periods default_period
RatePeriod TariffBand
  text name Standard, Saver, Flex, Boost; float price_per_kwh 0 1; tags seasons winter spring summer autumn
  flag applies_at_weekends
MeterReading RegisterReading
  code reading_id RD; moment taken_at; enum reading_source smart customer engineer estimate
  within previous_kwh current_kwh 60000`,

  farming: `
CropPlan FarmSeasonPlan GrowingPlan
  text farm_name Hollow Oak Farm, Three Springs, Larkfield; point farm_location; flag is_organic; person agronomist
  enum climate_zone temperate arid tropical continental; counts livestock 120 cattle sheep goats hens; code holding_id HLD
  many plots Plot; many treatments Treatment; one buyer Contact
  dates sowing_date harvest_date 160; budget plots hectares 40 arable_hectares; links treatments plot_id plots
  unique plots; shares water_sources rain borehole river reservoir; total treatments cost 800 treatment_spend
Plot FieldParcel
  code plot_id PLT; enum crop wheat barley maize potatoes beans; float soil_ph 4 9; flag is_irrigated
  one soil_test SoilTest; when usage planted,grazed,fallow fallow_until
SoilTest SoilSample
  date sampled_on; float nitrogen_ppm 0 80; int depth_cm 5 60; shares texture sand silt clay
Treatment FieldApplication
  text product Liquid seaweed, Garden lime, Copper spray; float litres_per_hectare 0 50
  enum application_method spray drip broadcast injection; dates applied_on safe_to_enter_on 7`,

  fleets: `
VehicleServiceRecord FleetMaintenanceLog WorkshopJob
  code fleet_number VEH; enum fuel_type petrol diesel hybrid electric; text make Corvane, Halden, Tessaro
  flag under_warranty; counts tyre_tread_mm 8 front_left front_right rear_left rear_right; weekday booked_for
  many repairs Repair; many parts SparePart; one driver Contact; one garage_address Address
  within last_service_km odometer_km 200000; moments checked_in_at released_at; total repairs labour_cost 600 labour_total
  links parts repair_id repairs; unique repairs; when result roadworthy,advisory,failed failure_reason Worn brakes, Oil leak
Repair ServiceTask
  code repair_id JOB; enum vehicle_system brakes engine steering electrics bodywork; person mechanic
  step labour_minutes 15 240; times started finished
SparePart FittedPart
  ean barcode; text name Brake pad set, Cabin filter, Wiper blade; flag is_original; product line_cost quantity 6 unit_cost 120`,

  projects: `
ProjectPlan SprintPlan DeliveryRoadmap
  code project_key PRJ; text goal Launch self-service returns, Retire the old billing system, Halve page load time
  enum methodology scrum kanban waterfall hybrid; url board_url; money budget 80000; tags labels mobile backend design data
  many tasks Task; many team TeamMember; one sponsor Contact
  dates kickoff_date deadline 120; links tasks assignee team; budget tasks story_points 13 capacity_points; unique tasks
  sole team is_lead; shares effort_split features bugs research upkeep
Task WorkItem
  code task_id TSK; text summary Draft the schema, Migrate old records, Write release notes; ref external_ticket
  enum priority trivial minor major urgent; within hours_spent hours_estimated 40
  when state todo,done,blocked blocked_by Waiting for legal, Vendor outage
TeamMember Collaborator
  person name; email work_email; int availability_percent 10 100; enum discipline engineering design testing product
  times day_starts day_ends`,
};
