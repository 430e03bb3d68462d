// Infers a value kind from a field's name. The result is null if no rule matches unambiguously.
import type { ValueKind } from "./value-kinds.ts";

type KindRule = readonly [pattern: RegExp, kind: ValueKind | null];

const ORGANIZATION_NOUN_PATTERN =
  "business|company|organi[sz]ation|facility|agency|firm|institution|school|college|university|bank|hospital|clinic|entity|corporation|insurer|carrier|association|contractor|vendor";
const PERSON_NOUN_PATTERN =
  "full|legal|print|printed|your|applicant|employee|patient|student|child|spouse|parent|mother|father|guardian|owner|contact|person|individual|doctor|physician|attorney|representative|preparer|interpreter|translator|witness|supervisor|manager|officer|official|veteran|claimant|beneficiary|member|tenant|landlord|buyer|seller|borrower|plaintiff|defendant|petitioner|respondent|inspector|judge|taxpayer|dependent|signer|agent|driver|sponsor|participant|customer|client|requester|nominee";
const NUMBER_PATTERN = "(?:number|no|num|#)";

/** Matched against the full name, before it is reduced to its subject. */
const PHRASE_RULES: readonly KindRule[] = [
  [/^(?:complete |full |mailing |home )?(?:street )?address,? (?:including )?city\b.*\b(?:zip|postal)/, "address"],
  [/^city(?: or town)?\W+(?:and )?state\W+(?:and )?(?:zip|postal)(?: code)?$/, "city_state_zip"],
  [/\bstreet (?:number and name|and number|name and number)$|^(?:number|no) and street\b|^street address,/, "street"],
  [/\bfirst and last name$/, "full_name"],
  [/\blast(?: name)?, first(?: name)?(?:,? (?:and )?(?:middle(?: name| initial)?|mi))?$/, "name_last_first"],
  [/phone\b.*\b(?:include|including|with|and) area code$/, "phone"],
  [/\bdate (?:and|&) |\b(?:and|&) date\b/, null],
  [/^state(?: or |\/)(?:foreign country|territory|province)$/, "state"],
  [/\b(?:completed|prepared|reviewed|approved|submitted|requested) by$|\bother names used$/, "full_name"],
];

/** In English the last word of a subject is its head noun: "state ID" is an identifier, not a state. */
const SUBJECT_RULES: readonly KindRule[] = [
  [/\b(?:birth ?date|dob)$/, "birth_date"],
  [/\b(?:expiration|expiry|exp|due) date$/, "future_date"],
  [/\bdated?$|^date\b|^(?:first|last) day$/, "date"],
  [/\be-?mail(?: address)?$/, "email"],
  [/\barea code$/, "area_code"],
  [new RegExp(`\\b(?:(?:tele|cell)?phone|tel|fax|mobile|cell)(?: ${NUMBER_PATTERN})?$`), "phone"],
  [new RegExp(`\\b(?:social security ${NUMBER_PATTERN}|ssn)$`), "ssn"],
  [new RegExp(`\\b(?:employer (?:id|identification) ${NUMBER_PATTERN}|f?ein)$`), "ein"],
  [/\b(?:middle initial|m ?i)$/, "initial"],
  [/\b(?:(?:first|given|middle) ?names?|name (?:first|middle))$/, "given_name"],
  [/\b(?:(?:last|family|maiden) ?names?(?: used)?|surname|name last)$/, "family_name"],
  [/\b(?:zip|postal|post) ?code$|\bzip$/, "zip"],
  [/\b(?:city|town)$/, "city"],
  [/\bcounty$/, "county"],
  [/\bstate$/, "state"],
  [/\bcountry$/, "country"],
  [new RegExp(`\\b(?:apartment|apt|suite|room|floor)(?: ${NUMBER_PATTERN})?$|\\bunit ${NUMBER_PATTERN}$`), "unit"],
  [/\b(?:web|website|ip|internet|url) address$/, null],
  [/\b(?:address|street|street name)$/, "street"],
  [
    new RegExp(
      `\\b(?:${ORGANIZATION_NOUN_PATTERN}|employer) name$|^(?:${ORGANIZATION_NOUN_PATTERN}|employer)$|\\bissuing authority$`,
    ),
    "organization",
  ],
  [
    new RegExp(
      `^(?:name|plaintiff|defendant|petitioner|respondent)$|\\bname full$|\\b(?:${PERSON_NOUN_PATTERN}) name$`,
    ),
    "full_name",
  ],
  [/\bdocument title$/, "document"],
  [new RegExp(`^(?:title|position)$|\\b(?:job|position|${PERSON_NOUN_PATTERN}) title$|\\boccupation$`), "job_title"],
  [/\bdepartment$/, "department"],
  [/\brelationship$/, "relationship"],
  [/\b(?:sex|gender)$/, "sex"],
  [/\bage$/, "age"],
  [/^year$|\b(?:tax|calendar|fiscal|model) year$/, "year"],
  [/^(?:start |end |arrival |departure )?time$|^time \w+ (?:began|started|ended)\b/, "time"],
  [/\b(?:percent|percentage)$/, "percent"],
  [/\b(?:amount|salary|wages|income|price|cost|fees?|balance|rent|expenses|subtotal)$/, "money"],
  [/\b(?:quantity|qty|census|count|hours)$/, "count"],
  [new RegExp(`\\b(?:a|alien|registration|uscis|admission|account|citizenship)[ -]${NUMBER_PATTERN}$`), "digits"],
  [
    new RegExp(
      `\\b(?:case|docket|document|passport|licen[sc]e|policy|claim|file|receipt|reference|serial|permit|invoice|order|certificate|identification|id|member|employee|badge|contract) ${NUMBER_PATTERN}$|\\bid$`,
    ),
    "identifier",
  ],
  [/\b(?:notes?|comments?|remarks?|explanation|description|details|reasons?|additional information)$/, "sentence"],
];

/** Rules for names of the form "X of Y", where X alone would give the wrong kind. */
const COMPLEMENT_RULES: readonly KindRule[] = [
  [/\bdate of birth\b/, "birth_date"],
  [/\bdate of expir/, "future_date"],
  [/\bof \w+ date$/, "date"],
  [new RegExp(`\\bname of (?:\\w+ ){0,3}(?:${ORGANIZATION_NOUN_PATTERN}|employer)$`), "organization"],
  [/^(?:place of birth|birth ?place)$/, "city"],
  [new RegExp(`\\bname of (?:\\w+ ){0,3}(?:${PERSON_NOUN_PATTERN})\\b`), "full_name"],
  [new RegExp(`\\bname of (?:\\w+ ){0,2}(?:${ORGANIZATION_NOUN_PATTERN}|employer)\\b`), "organization"],
  [new RegExp(`\\btitle of (?:\\w+ ){0,3}(?:${PERSON_NOUN_PATTERN})\\b`), "job_title"],
  [/\b(?:name|title) of\b|\b(?:amount|length) of time\b|^state of\b(?! (?:birth|issu|resid|incorp))/, null],
  [/^(?:total )?(?:number|no|#) of\b|^how many\b|\bnumber per\b/, "count"],
];

const SUBJECT_SUFFIX_PATTERN = / (?:of|for|at|in|on|from|if|to|as|with|where|when|who|that|which|shown|previously)\b.*/;

function findFirstMatch(rules: readonly KindRule[], text: string): ValueKind | null | undefined {
  return rules.find(([pattern]) => pattern.test(text))?.[1];
}

function inferPartKind(text: string): ValueKind | null {
  const kind = findFirstMatch(COMPLEMENT_RULES, text);
  if (kind !== undefined) return kind;
  const subject = text.replace(SUBJECT_SUFFIX_PATTERN, "").replace(/(?: (?:row|line))? \d+$/, "");
  return findFirstMatch(SUBJECT_RULES, subject) ?? (/\bnumber of [\w/ -]+s$/.test(text) ? "count" : null);
}

export function inferValueKind(name: string): ValueKind | null {
  const text = name
    .toLowerCase()
    .replace(/\([^)]*\)|['’]s\b|[.?*]/g, "")
    .replace(/\s+/g, " ")
    .trim();
  const phraseKind = findFirstMatch(PHRASE_RULES, text);
  if (phraseKind !== undefined) return phraseKind;
  // A name such as "Name and title" requests two values, so no single kind applies.
  const partKinds = text
    .split(text.split(" ").length > 2 ? /, | and | & | \/ / : / and |[,&/]/)
    .map((part) => inferPartKind(part.trim()));
  return new Set(partKinds.filter((kind) => kind !== null)).size > 1 ? null : inferPartKind(text);
}
