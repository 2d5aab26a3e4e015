# A convolutional network, for images
_target_: torchrl_lecture.models.CNN
layers: null
hidden: [256]
