# The built-in wording. A user's --patterns file has the same layout; docs/mining.md lists the slots.
# A template that names {domain} is used only when a domain is given.
templates:
  title:
    - {question: "What would be a good title for this text?", answer: "{title}"}
    - {question: "Sum up the text in a single line.", answer: "{title}"}
    - {question: "Give the text a heading.", answer: "{title}"}
    - {question: "Under what title might this have been published?", answer: "{title}"}
    - {question: "Write a title that tells a reader what to expect.", answer: "{title}"}
    - {question: "The title of the text is missing. Supply it.", answer: "{title}"}
    - {question: "How would you name this document in a list of references?", answer: "{title}"}
    - {question: "Condense the whole text into a headline.", answer: "{title}"}
    - {question: "Title this text for readers who work in {domain}.", answer: "{title}"}
    - {question: "Write a text to go under this title: {title}", answer: "{article}"}
    - {question: "Title: {title}\nNow write the text itself.", answer: "{article}"}
    - {question: "Drawing on what you know of {domain}, write the text titled \"{title}\"", answer: "{article}"}

  topic:
    - {question: "What is {first} about?", answer: "{Second}"}
    - {question: "Name the subject of {first}.", answer: "{Second}"}
    - {question: "What does {first} deal with?", answer: "{Second}"}
    - {question: "In a few words, what does {first} cover?", answer: "{Second}"}
    - {question: "A colleague asks what {first} is about. What do you tell them?", answer: "{Second}"}
    - {question: "State the topic of {first}.", answer: "{Second}"}
    - {question: "What would a reader learn about from {first}?", answer: "{Second}"}
    - {question: "Complete the note. Subject of {first}:", answer: "{Second}"}
    - {question: "Which matter in {domain} does {first} take up?", answer: "{Second}"}

  keywords:
    - {question: "Write a sentence that uses these terms: {keywords}.", answer: "{sentence}"}
    - {question: "Terms: {keywords}\nPut them all into one sentence.", answer: "{sentence}"}
    - {question: "What does the text say that involves {keywords}?", answer: "{sentence}"}
    - {question: "Make one statement that connects the following: {keywords}.", answer: "{sentence}"}
    - {question: "Turn these notes into a full sentence: {keywords}.", answer: "{sentence}"}
    - {question: "Show how the terms [{keywords}] are used together.", answer: "{sentence}"}
    - {question: "Use this vocabulary from {domain} in a sentence: {keywords}.", answer: "{sentence}"}
    - {question: "Write a sentence on {domain} that mentions {keywords}.", answer: "{sentence}"}
    - {question: "Pick out specialist terms from this sentence: {sentence}", answer: "{keywords}"}
    - {question: "\"{sentence}\"\nWhich keywords would you index this sentence under?", answer: "{keywords}"}
    - {question: "List key terms from {domain} in this sentence: {sentence}", answer: "{keywords}"}

  definition:
    - {question: "Define \"{term}\".", answer: "{Second}"}
    - {question: "What is meant by \"{term}\" here?", answer: "{Second}"}
    - {question: "Write a glossary entry for \"{term}\".", answer: "{Second}"}
    - {question: "Explain the term \"{term}\" to someone who has not met it.", answer: "{Second}"}
    - {question: "How should \"{term}\" be understood in this text?", answer: "{Second}"}
    - {question: "Term: {term}\nGive its meaning.", answer: "{Second}"}
    - {question: "In this text on {domain}, what does \"{term}\" stand for?", answer: "{Second}"}
    - {question: "Which term has this definition? {Second}", answer: "{term}"}
    - {question: "Definition: {Second}\nName what is being defined.", answer: "{term}"}

  # The three inference subtypes share their questions, so the wording never gives the answer away.
  nli:
    - question: "Premise: {First}\nHypothesis: {Second}\nDoes the hypothesis follow from the premise? Say yes, maybe or no."
      answer: {entail: "Yes", neutral: "Maybe", contradict: "No"}
    - question: "Given that \"{First}\", can we conclude \"{Second}\"? Yes, maybe or no?"
      answer: {entail: "Yes", neutral: "Maybe", contradict: "No"}
    - question: "A: {First}\nB: {Second}\nDoes B follow from A, add to A, or contrast with A?"
      answer: {entail: "B follows from A.", neutral: "B adds to A.", contradict: "B contrasts with A."}
    - question: "Label the pair as entailment, neutral or contradiction.\n1. {First}\n2. {Second}"
      answer: {entail: "Entailment", neutral: "Neutral", contradict: "Contradiction"}
    - question: "{First} ____, {second}.\nWhich word fills the gap: Therefore, Moreover or However?"
      answer: {entail: "Therefore", neutral: "Moreover", contradict: "However"}
    - question: "Suppose you know this: {First}\nDoes that make the next statement expected, leave it open, or make it unexpected?\n{Second}"
      answer: {entail: "It makes it expected.", neutral: "It leaves it open.", contradict: "It makes it unexpected."}
    - question: "First statement: {First}\nSecond statement: {Second}\nIs the second a conclusion, a further point or a counterpoint?"
      answer: {entail: "A conclusion.", neutral: "A further point.", contradict: "A counterpoint."}
    - question: "Claim: {Second}\nEvidence: {First}\nDoes the evidence speak for the claim, against it, or neither?"
      answer: {entail: "For it.", neutral: "Neither.", contradict: "Against it."}
    - question: "Two statements about {domain}:\n- {First}\n- {Second}\nDoes the first imply the second? Answer yes, maybe or no."
      answer: {entail: "Yes", neutral: "Maybe", contradict: "No"}
  entail:
    - {question: "What can be concluded from this? {First}", answer: "{Second}"}
    - {question: "Give grounds for this conclusion: {Second}", answer: "{First}"}
  neutral:
    - {question: "Add a further point that does not follow from this one: {First}", answer: "{Second}"}
  contradict:
    - {question: "Give a counterpoint to this: {First}", answer: "{Second}"}

  cause-effect:
    - {question: "What is the effect of the following? {First}", answer: "{Second}"}
    - {question: "Cause: {First}\nState the effect.", answer: "{Second}"}
    - {question: "\"{First}\"\nWhat comes of this?", answer: "{Second}"}
    - {question: "Name a consequence of this: {First}", answer: "{Second}"}
    - {question: "According to the text, what does this lead to? {First}", answer: "{Second}"}
    - {question: "Reasoning as a specialist in {domain}, say what results from this: {First}", answer: "{Second}"}
    - {question: "What lies behind the following? {Second}", answer: "{First}"}
    - {question: "Effect: {Second}\nState the cause.", answer: "{First}"}
    - {question: "Which is the cause and which the effect?\nA: {First}\nB: {Second}", answer: "A is the cause and B the effect."}

  effect-cause:
    - {question: "What is the cause of the following? {First}", answer: "{Second}"}
    - {question: "Effect: {First}\nState the cause.", answer: "{Second}"}
    - {question: "\"{First}\"\nWhat accounts for this?", answer: "{Second}"}
    - {question: "Give the reason for this: {First}", answer: "{Second}"}
    - {question: "According to the text, what lies behind this? {First}", answer: "{Second}"}
    - {question: "Reasoning as a specialist in {domain}, say what explains this: {First}", answer: "{Second}"}
    - {question: "What is the effect of the following? {Second}", answer: "{First}"}
    - {question: "Cause: {Second}\nState the effect.", answer: "{First}"}
    - {question: "Which is the cause and which the effect?\nA: {First}\nB: {Second}", answer: "B is the cause and A the effect."}

  paraphrase:
    - question: "A: {First}\nB: {Second}\nDo these make a similar point or different points?"
      answer: {similar: "A similar point.", different: "Different points."}
    - question: "Do the two statements run along the same lines?\n1. {First}\n2. {Second}"
      answer: {similar: "Yes", different: "No"}
  similar:
    - {question: "Write a sentence that makes a similar point: {First}", answer: "{Second}"}
    - {question: "\"{First}\"\nSay something along the same lines.", answer: "{Second}"}
    - {question: "Back this up with a related statement: {First}", answer: "{Second}"}
    - {question: "Which statement in the text parallels this one? {First}", answer: "{Second}"}
    - {question: "Continue in the same vein: {First}", answer: "{Second}"}
    - {question: "Give a statement about {domain} that agrees with this: {First}", answer: "{Second}"}
    - {question: "Which earlier statement does this one echo? {Second}", answer: "{First}"}
  different:
    - {question: "Write a sentence that contrasts with this one: {First}", answer: "{Second}"}
    - {question: "\"{First}\"\nWhat is the other side of the matter?", answer: "{Second}"}
    - {question: "Follow this with a sentence that points another way: {First}", answer: "{Second}"}
    - {question: "What does the text set against this statement? {First}", answer: "{Second}"}
    - {question: "Qualify or counter the following: {First}", answer: "{Second}"}
    - {question: "Give a statement about {domain} that stands in contrast to this: {First}", answer: "{Second}"}
    - {question: "Which earlier statement is this one set against? {Second}", answer: "{First}"}

  ending:
    - {question: "How does the text go on?", answer: "{ending}"}
    - {question: "Write what comes next.", answer: "{ending}"}
    - {question: "Continue the text from where it stops.", answer: "{ending}"}
    - {question: "The last lines of the passage are missing. Supply them.", answer: "{ending}"}
    - {question: "Finish the passage.", answer: "{ending}"}
    - {question: "What would the author write next?", answer: "{ending}"}
    - {question: "Carry on in the same style to the end of the passage.", answer: "{ending}"}
    - {question: "Add the closing part of this passage.", answer: "{ending}"}
    - {question: "Complete the passage as a writer on {domain} would.", answer: "{ending}"}

# How the text is set before its questions.
passages:
  - "{article}\n\nAnswer these questions about the text."
  - "Read the text, then work through the tasks.\n\n{article}\n\nTasks:"
  - "{article}\n\nQuestions on the passage above:"
  - "Text:\n{article}\n\nUse the text to answer what follows."
  - "Study this passage.\n\n{article}\n\nNow show what you have understood."
  - "{article}"
  - "The following is from a text on {domain}.\n\n{article}\n\nSome questions about it:"
  - "{article}\n\nUse your knowledge of {domain} and the passage above to answer."
