PYTHON ?= python3
BIN := .venv/bin
UD ?= ../shared/ud
MODELS := rnnviz/assets/models

.PHONY: run test check bench screenshot models scores lesson-models

run: .venv/installed
	$(BIN)/rnnviz

test: .venv/installed-dev
	$(BIN)/pytest

check: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

bench: .venv/installed-dev
	for name in paint compute training load launch; do $(BIN)/python -m benchmarks.$$name || exit 1; done

screenshot: .venv/installed-dev
	$(BIN)/python -m scripts.screenshot

.venv/installed: requirements.txt pyproject.toml
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install -r requirements.txt -e .
	touch $@

.venv/installed-dev: .venv/installed requirements-dev.txt
	$(BIN)/pip install -r requirements-dev.txt
	touch $@

# The shipped taggers. UD is a folder with the treebanks' CoNLL-U files; see docs/models.md.
TAGGERS := $(foreach lang,zh,en,$(foreach network,feedforward rnn birnn bilstm,$(lang)-$(network)))
treebank.zh := zh_gsdsimp
treebank.en := en_ewt
flags.zh := --reading chinese --layers 2 --hidden 128 --embedding 96
flags.en := --reading english --layers 2 --hidden 96 --embedding 48
flags.feedforward := --feedforward --steps 3000 --rate 0.003 --dropout 0.1 --decay 0.1
flags.rnn := --steps 5000 --rate 0.003 --dropout 0.2 --decay 0.1
flags.birnn := --bi $(flags.rnn)
flags.bilstm := --bi --cell lstm --steps 6000 --rate 0.005 --dropout 0.3 --decay 0.2
lang = $(word 1,$(subst -, ,$*))
network = $(word 2,$(subst -, ,$*))

models: $(TAGGERS:%=train-%)

scores: $(TAGGERS:%=score-%)

train-%: .venv/installed
	OMP_NUM_THREADS=1 $(BIN)/rnnviz train $(UD)/$(treebank.$(lang))-train.conllu --out $(MODELS)/$*.safetensors \
		$(flags.$(lang)) $(flags.$(network)) --batch 1000 --seed 0 --half

score-%: .venv/installed
	$(BIN)/rnnviz score $* $(UD)/$(treebank.$(lang))-test.conllu > $(MODELS)/$*.score.part
	mv $(MODELS)/$*.score.part $(MODELS)/$*.score.json

lesson-models: .venv/installed
	$(BIN)/python -m scripts.lesson_models
