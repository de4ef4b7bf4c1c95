# The learners see the features as they are.
{}
