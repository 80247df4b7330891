"""The pretrained models that speech needs. Naming one imports nothing heavy."""

from scrubin.hub import Pretrained

WHISPERS = {
    "tiny": Pretrained(id="openai/whisper-tiny", revision="169d4a4341b33bc18d8881c4b69c2e104e1cc0af"),
    "base": Pretrained(id="openai/whisper-base", revision="e37978b90ca9030d5170a5c07aadb050351a65bb"),
    "small": Pretrained(id="openai/whisper-small", revision="973afd24965f72e36ca33b3055d56a652f456b4d"),
    "turbo": Pretrained(id="openai/whisper-large-v3-turbo", revision="41f01f3fe87f28c78e2fbf8b568835947dd65ed9"),
}
ALIGNER = Pretrained(id="facebook/wav2vec2-base-960h", revision="22aad52d435eb6dbaf354bdad9b0da84ce7d6156")
PUNCTUATOR = Pretrained(id="HuggingFaceTB/SmolLM2-135M-Instruct", revision="12fd25f77366fa6b3b4b768ec3050bf629380bac")
