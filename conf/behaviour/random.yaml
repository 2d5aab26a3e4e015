# Uniform over the legal actions
{}
