export const PUBLIC_SERVICE_DOMAINS = {
  hospitals: `
HospitalAdmission InpatientStay CareEpisode
  luhn record_number 10; enum ward cardiology orthopaedics neurology respiratory; person attending_physician
  int triage_level 1 5; tags allergies penicillin latex aspirin iodine; flag needs_isolation; code bed_id BED
  many prescriptions Prescription; many diagnoses Diagnosis; one vitals VitalSigns; one next_of_kin Contact
  dates admitted_on expected_discharge 21; sole diagnoses is_principal; links prescriptions diagnosis_code diagnoses
  unique prescriptions; when disposition admitted,discharged,transferred receiving_hospital Lakeside General, Hillcrest Clinic
Prescription MedicationOrder
  text drug Amoxicillin, Metformin, Lisinopril, Naproxen; step dose_mg 5 500; enum dose_route oral intravenous topical inhaled
  int doses_per_day 1 6; dates first_dose last_dose 14; within refills_used refills_allowed 5
Diagnosis Condition
  code diagnosis_code DX; enum severity mild moderate severe critical; date onset_date; flag is_chronic
VitalSigns Observation
  int pulse_bpm 40 140; moment measured_at; int oxygen_percent 80 100; int pain_score 0 10; int breaths_per_minute 8 30`,

  trials: `
ClinicalTrial StudyProtocol TrialRegistration
  code registry_id CT; enum trial_phase pilot phase_1 phase_2 phase_3; version protocol_version; url registry_url
  enum blinding open_label single double triple; person principal_investigator; flag has_safety_board
  many arms StudyArm; many sites TrialSite; many visits StudyVisit
  dates enrolment_opens enrolment_closes 365; weights arms allocation_percent; sole arms is_control
  budget sites participants 120 enrolment_cap; sequence visits visit_number; within completed randomised 600
StudyArm TreatmentGroup
  text label Group A, Group B, Group C; step dose_mg 25 400; enum dosing_schedule daily weekly monthly; int weeks 1 52
TrialSite ResearchCentre
  code site_id SITE; iso country countries; one coordinator Contact; flag has_pharmacy
  when approval pending,refused,granted approved_on
StudyVisit Assessment
  code visit_code V; tags procedures bloods ecg imaging questionnaire; flag is_remote; within earliest_day latest_day 180`,

  education: `
CourseSyllabus CourseOffering ModuleOutline
  code course_code CRS; text title Introductory Statistics, Marine Ecology, Medieval Trade; int credits 1 10
  enum delivery_mode in_person online hybrid self_paced; url syllabus_url; tags meeting_days mon tue wed thu fri
  many assessments Assessment; many units TeachingUnit; many readings Textbook; one instructor Contact
  dates term_start term_end 120; weights assessments weight_percent; within enrolled capacity 200
  sequence units week_number; links assessments covers_unit units; times class_starts class_ends
Assessment GradedWork
  text name Problem set, Field report, Oral exam, Final project; enum grading_scheme points letter pass_fail
  flag is_group_work; dates released_on due_on 21; within pass_mark max_mark 100
TeachingUnit Lesson
  text topic Foundations, Core methods, Case studies, Open questions; step contact_minutes 15 180; url slides_url
  flag has_lab
Textbook Reading
  ean isbn 978; person author; int edition 1 12; flag is_required; within first_page last_page 400`,

  grants: `
GrantProposal FundingApplication ResearchGrant
  code proposal_id GR; text title Restoring urban wetlands, Low-cost water testing, Oral history archive
  enum funding_scheme seed fellowship equipment consortium; iso currency currencies; step duration_months 6 48
  tags keywords climate health heritage education; moment submitted_at
  many budget_lines BudgetLine; many partners Partner; many milestones Milestone
  total budget_lines amount 30000 amount_requested; dates project_start project_end 720; sole partners is_coordinator
  weights partners funding_share; sequence milestones milestone_number; links milestones owner partners
  when ethics_review not_needed,pending,approved ethics_approved_on
BudgetLine CostItem
  text purpose Field assistants, Lab consumables, Open-access fees; enum cost_category staff travel equipment overhead
  int project_year 1 4; flag is_co_funded
Partner Institution
  text name Northfield University, River Trust, Meridian Labs; iso country countries; url website; one contact Contact
Milestone Deliverable
  text outcome Baseline survey, Working prototype, Final report; flag is_public; dates draft_due final_due 45`,

  permits: `
BuildingPermit PlanningApplication ConstructionPermit
  code permit_number BP; enum zoning_class residential commercial industrial mixed_use; point site_coordinates
  int storeys 1 12; float height_m 2 40; flag is_listed_building; tags trades electrical plumbing roofing demolition
  many inspections SiteInspection; many contractors Contractor; one site_address Address; one applicant Contact
  within footprint_sqm plot_sqm 900; dates issued_on expires_on 365; sum total_fee 2500 filing_fee review_fee -rebate
  sequence inspections stage_number; pointer contractors main_contractor; times work_starts work_stops
SiteInspection InspectionVisit
  code inspection_id INS; weekday scheduled_for; person inspector
  when verdict pending,passed,failed defect Missing fire stop, Shallow footings
Contractor Builder
  text company Keystone Build, Alder Joinery, Brightline Electrical; luhn licence_number 8; money insured_for 500000
  dates cover_from cover_until 365; reach email phone`,

  surveys: `
Survey Questionnaire OpinionPoll
  uuid survey_id; text title Commuting habits, Library opening hours, Park improvements; flag is_anonymous
  enum sampling_method random stratified panel opt_in; limit response_cap 5000 unlimited; url privacy_url
  many questions Question; many quotas Quota; union incentive Voucher PrizeDraw Donation
  dates opens_on closes_on 30; sequence questions position; unique questions; weights quotas sample_percent
  within responses invitations 4000; pointer questions screening_question; shares channel_mix web phone post street
Question SurveyItem
  code question_id Q; text wording How often do you visit?, What would you change?, Would you recommend us?
  enum answer_type free_text rating yes_no ranking; flag is_mandatory; within min_selections max_selections 6
Quota AudienceSegment
  text segment Students, Commuters, Retired residents; iso country countries; flag is_hard_limit; float weighting 0 3
PrizeDraw: text prize Annual bus pass, Book token, Theatre tickets; int winners 1 10; weekday drawn_on
Donation: text charity River Trust, Night Shelter, Reading Friends; money amount_per_response 5; url charity_url`,
};
