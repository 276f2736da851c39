PYTHON ?= python3
BIN := .venv/bin
UD ?= ../shared/ud
CORPORA ?= ../shared/corpora
MODELS := rnnviz/assets/models

.SECONDARY:
.PHONY: run test quick check floors bench animation models scores language-models language-scores lesson-models default-runs recall-seeds

run: .venv/installed
	$(BIN)/rnnviz

test: .venv/installed-dev
	$(BIN)/pytest

quick: .venv/installed-dev
	$(BIN)/pytest --ignore tests/browser

check: .venv/installed-dev node_modules/.package-lock.json
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache
	npm run --silent check

# The lowest versions that pyproject.toml allows on a platform, installed and tested on this one.
floors: floors-x86_64-manylinux_2_28 floors-x86_64-apple-darwin

FLOOR_TESTS ?= tests/core tests/bridge tests/test_app.py tests/cli/test_mark.py tests/pages/test_links.py \
	$(addprefix tests/data/test_,migrations.py model_files.py recordings.py decoder_sample.py head_samples.py)

floors-%: .venv/installed
	$(BIN)/pip install --quiet uv
	$(BIN)/uv venv --quiet --clear --python 3.11 build/$@
	$(BIN)/uv pip compile --quiet pyproject.toml --resolution lowest-direct \
		--python-version 3.11 --python-platform $* --output-file build/$@/floors.txt
	$(BIN)/uv pip install --quiet --python build/$@ -r build/$@/floors.txt \
		$$(grep -E '^(pytest|hypothesis|conllu|nbclient|ipykernel)' requirements-dev.txt)
	build/$@/bin/python -c 'import pyarrow, torch; pyarrow.array(torch.ones(1).numpy())'
	build/$@/bin/python -m pytest $(FLOOR_TESTS)

# `make bench ONLY="scan load"` runs only those.
ONLY = paint compute health writing scan recording training forecasting tables judging translating modern marking site load launch
bench: .venv/installed-dev
	for name in $(ONLY); do $(BIN)/python -m benchmarks.$$name || exit 1; done

animation: .venv/installed-dev
	$(BIN)/python -m scripts.animation

.venv/installed: requirements.txt pyproject.toml
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install -r requirements.txt -e .
	touch $@

.venv/installed-dev: .venv/installed requirements-dev.txt
	$(BIN)/pip install -r requirements-dev.txt
	touch $@

# Biome and TypeScript, which check the JS and CSS. The app itself needs no Node.
node_modules/.package-lock.json: package-lock.json
	npm ci --no-audit --no-fund

# The shipped taggers. UD is a folder with the treebanks' CoNLL-U files; see docs/models.md.
TAGGERS := $(foreach lang,zh en,$(foreach network,feedforward rnn birnn bilstm,$(lang)-$(network)))
treebank.zh := zh_gsdsimp
treebank.en := en_ewt
flags.zh := --reading chinese --layers 2 --hidden 128
flags.en := --reading english --layers 2 --hidden 96
flags.feedforward := --feedforward --steps 2500 --rate 0.003 --dropout 0.1
flags.rnn := --steps 3500 --rate 0.003 --dropout 0.15
flags.birnn := --bi $(flags.rnn)
flags.bilstm := --bi --cell lstm --steps 5000 --rate 0.004 --dropout 0.35
width.zh := 64
width.en := 32
width.zh-bilstm := 160
width.en-bilstm := 56
lang = $(word 1,$(subst -, ,$*))
network = $(word 2,$(subst -, ,$*))

models: $(TAGGERS:%=train-%)

scores: $(TAGGERS:%=score-%)

build/%.vectors: .venv/installed
	mkdir -p build
	$(BIN)/pip install --quiet huggingface_hub
	$(BIN)/python -m scripts.vectors $* $(UD)/$(treebank.$*)-train.conllu $@

train-%: build/zh.vectors build/en.vectors
	OMP_NUM_THREADS=1 $(BIN)/rnnviz train $(UD)/$(treebank.$(lang))-train.conllu --out $(MODELS)/$*.safetensors \
		$(flags.$(lang)) $(flags.$(network)) --vectors build/$(lang).vectors --embedding $(or $(width.$*),$(width.$(lang))) \
		--batch 1000 --decay 0.05 --seed 0 --half

score-%: .venv/installed
	$(BIN)/rnnviz score $* $(UD)/$(treebank.$(lang))-test.conllu > $(MODELS)/$*.score.part
	mv $(MODELS)/$*.score.part $(MODELS)/$*.score.json

# The shipped language models. CORPORA is a folder with their texts; see docs/models.md.
WRITERS := $(foreach corpus,quatrains names shakespeare,$(foreach network,feedforward rnn lstm,$(corpus)-$(network)))
corpus = $(word 1,$(subst -, ,$*))
kind.feedforward := --feedforward
kind.lstm := --cell lstm
size.quatrains := --task lines --embedding 256 --hidden 256 --batch 1000 --decay 0.05
size.names := --task lines --embedding 32 --hidden 256 --batch 500 --decay 0.2 --dropout 0.2
size.shakespeare := --task text --embedding 64 --hidden 384 --batch 2048 --decay 0.15
plan.quatrains-feedforward := --steps 1200 --rate 0.006
plan.quatrains-rnn := --steps 2500 --rate 0.003
plan.quatrains-lstm := --steps 7000 --rate 0.006
plan.names-feedforward := --steps 1000 --rate 0.004
plan.names-rnn := --steps 4000 --rate 0.003
plan.names-lstm := --steps 4000 --rate 0.006
plan.shakespeare-feedforward := --steps 500 --rate 0.004
plan.shakespeare-rnn := --steps 2000 --rate 0.002
plan.shakespeare-lstm := --steps 4500 --rate 0.005 --dropout 0.1

language-models: $(WRITERS:%=learn-%)

language-scores: $(WRITERS:%=test-%)

learn-%: .venv/installed
	OMP_NUM_THREADS=1 $(BIN)/rnnviz train $(CORPORA)/$(corpus)-train.txt --out $(MODELS)/$*.safetensors \
		$(kind.$(network)) $(size.$(corpus)) $(plan.$*) --seed 0 --half

test-%: .venv/installed
	$(BIN)/rnnviz score $* $(CORPORA)/$(corpus)-test.txt > $(MODELS)/$*.score.part
	mv $(MODELS)/$*.score.part $(MODELS)/$*.score.json

lesson-models: .venv/installed
	$(BIN)/python -m scripts.lesson_models

default-runs: .venv/installed
	OMP_NUM_THREADS=1 $(BIN)/python -m scripts.default_runs

recall-seeds: .venv/installed
	OMP_NUM_THREADS=1 $(BIN)/python -m scripts.recall_seeds
